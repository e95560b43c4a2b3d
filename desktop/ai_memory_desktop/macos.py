"""What only macOS needs. This has never run on a Mac."""

import ctypes

_ACCESSORY = 1  # NSApplicationActivationPolicyAccessory


def hide_dock_icon() -> None:
    """Does for plain Python what LSUIElement does for an app bundle."""
    runtime = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
    pointer = ctypes.c_void_p
    runtime.objc_getClass.restype = runtime.sel_registerName.restype = pointer
    # On Apple silicon objc_msgSend must be called with each method's exact prototype.
    get = ctypes.CFUNCTYPE(pointer, pointer, pointer)(("objc_msgSend", runtime))
    put = ctypes.CFUNCTYPE(ctypes.c_bool, pointer, pointer, ctypes.c_long)(
        ("objc_msgSend", runtime)
    )
    application = get(
        runtime.objc_getClass(b"NSApplication"), runtime.sel_registerName(b"sharedApplication")
    )
    put(application, runtime.sel_registerName(b"setActivationPolicy:"), _ACCESSORY)
