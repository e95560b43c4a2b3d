# ruff: noqa: E501
import pytest

from ai_memory.sessions.commands.error_lines import MAX_LINES, locations_in, pick_error_lines
from tests.support.agents import PYTEST_FAILURE

JEST = """\
> shop@1.0.0 test
> jest
PASS src/errors.test.js
FAIL src/cart.test.js
  ● cart › adds tax

    expect(received).toBe(expected) // Object.is equality

    Expected: 108
    Received: 100

      11 |   const cart = makeCart();
    > 12 |   expect(total(cart)).toBe(108);
         |                       ^

      at Object.toBe (src/cart.test.js:12:23)
      at run (node_modules/jest-circus/build/run.js:316:40)

Test Suites: 1 failed, 1 passed, 2 total
Tests:       1 failed, 7 passed, 8 total
Time:        0.61 s"""
VITEST = """\
 RUN  v3.2.0
 ❯ src/cart.test.ts (2 tests | 1 failed) 9ms
⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

 FAIL  src/cart.test.ts > adds tax
AssertionError: expected 100 to be 108 // Object.is equality

- Expected
+ Received

 ❯ src/cart.test.ts:12:23
     11|   const cart = makeCart()

 Test Files  1 failed (1)
      Tests  1 failed | 1 passed (2)"""
CARGO_BUILD = """\
   Compiling thiserror v2.0.1
warning: unused import: `std::fmt`
 --> src/lib.rs:1:5
error[E0308]: mismatched types
  --> src/cart.rs:14:5
   |
14 |     "total"
   |     ^^^^^^^ expected `u32`, found `&str`

For more information about this error, try `rustc --explain E0308`.
error: could not compile `shop` (lib) due to 1 previous error"""
CARGO_TEST = """\
running 2 tests
test cart::errors_are_shown ... ok
test cart::adds_tax ... FAILED

---- cart::adds_tax stdout ----
thread 'cart::adds_tax' panicked at src/cart.rs:30:9:
assertion `left == right` failed
  left: 100
 right: 108
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

test result: FAILED. 1 passed; 1 failed; 0 ignored
error: test failed, to rerun pass `--lib`"""
GO = """\
=== RUN   TestErrors
--- PASS: TestErrors (0.00s)
--- FAIL: TestTax (0.00s)
    cart_test.go:12: got 100, want 108
FAIL
FAIL\texample.invalid/shop/cart\t0.004s
ok  \texample.invalid/shop/user\t0.002s"""
TSC = """\
src/cart.ts(14,7): error TS2322: Type 'Item' is not assignable to type 'Line'.
  Property 'tax' is missing in type 'Item'.
npm notice New version available"""
TRACEBACK = """\
loading settings
Traceback (most recent call last):
  File "manage.py", line 9, in <module>
    main()
  File "shop/config.py", line 21, in load
    return json.loads(text)["port"]
           ^^^^^^^^^^^^^^^^
  File "/usr/lib/python3.11/json/__init__.py", line 346, in loads
    return _default_decoder.decode(s)
json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"""


@pytest.mark.parametrize(
    ("output", "wanted", "unwanted", "location"),
    [
        (PYTEST_FAILURE, ["FAILED test_calc.py::test_add", "assert -1 == 5", "1 failed"], ["[100%]", "def test"], ("test_calc.py", 5)),
        (JEST, ["cart › adds tax", "Expected: 108", "Received: 100", "1 failed, 7"], ["node_modules", "PASS"], ("src/cart.test.js", 12)),
        (VITEST, ["> adds tax", "expected 100 to be 108", "1 failed | 1"], ["RUN", "makeCart"], ("src/cart.test.ts", 12)),
        (CARGO_BUILD, ["error[E0308]", "expected `u32`"], ["unused", "lib.rs", "thiserror"], ("src/cart.rs", 14)),
        (CARGO_TEST, ["cart::adds_tax", "left: 100", "right: 108"], ["BACKTRACE", "... ok"], ("src/cart.rs", 30)),
        (GO, ["--- FAIL: TestTax", "got 100, want 108"], ["TestErrors", "user"], ("cart_test.go", 12)),
        (TSC, ["error TS2322", "'tax' is missing"], ["notice"], ("src/cart.ts", 14)),
        (TRACEBACK, ["JSONDecodeError: Expecting", "json.loads(text)"], ["loading", "/usr/lib", "^^"], ("shop/config.py", 21)),
    ],
    ids=["pytest", "jest", "vitest", "cargo build", "cargo test", "go", "tsc", "traceback"],
)  # fmt: skip
def test_the_telling_lines_are_picked(output, wanted, unwanted, location):
    lines = pick_error_lines(output)
    text = "\n".join(lines)
    assert [part for part in wanted if part not in text] == []
    assert [part for part in unwanted if part in text] == []
    assert location in locations_in(lines)


def test_unknown_output_gives_its_error_lines_and_its_end():
    output = "start\nfatal: no such ref\n" + "noise\n" * 3 + "one\ntwo\nthree\n"
    assert pick_error_lines(output) == ("fatal: no such ref", "one", "two", "three")


def test_hundreds_of_failures_keep_the_count():
    failures = "".join(f"E   assert {n}\nFAILED t.py::test_{n} - assert {n}\n" for n in range(300))
    lines = pick_error_lines(f"{failures}=== 300 failed in 9.1s ===")
    assert len(lines) <= MAX_LINES
    assert lines[-1] == "300 failed in 9.1s"
