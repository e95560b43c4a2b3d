"""A page as history has it: its versions, under whatever names."""

from dataclasses import dataclass, field

from ai_memory.wiki.page import blob_id

EMPTY_BLOB = blob_id(b"")

ChangeId = tuple[str, str]  # A commit, and an address that it changed.


@dataclass(frozen=True, slots=True)
class Version:
    commit: str
    address: str
    blob: str  # Empty where the page left this address.
    order: int  # The commit's place in the history.

    @property
    def id(self) -> ChangeId:
        return self.commit, self.address


@dataclass(eq=False)
class Life:
    """One page, from its creation on."""

    address: str  # Where it is, or where it would be had it not been deleted.
    versions: list[Version] = field(default_factory=list)
    departures: list[Version] = field(default_factory=list)
    # A page that went in the commit that made this one, and whose text this one carries on.
    predecessor: "Life | None" = None

    @property
    def names(self) -> set[str]:
        return {version.address for version in self.versions}


# The page at each address, and its blob.
Tree = dict[str, tuple[Life, str]]
