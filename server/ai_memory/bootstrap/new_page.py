from dataclasses import dataclass, field


@dataclass(frozen=True)
class NewPage:
    path: str
    title: str
    body: str
    sources: tuple[str, ...] = ()
    meta: dict[str, object] = field(default_factory=dict)
