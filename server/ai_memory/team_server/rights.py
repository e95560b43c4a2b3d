"""What a user may see and change. Who may call a route is stated at that route."""

from dataclasses import dataclass

from ai_memory.common.broadcast import Message
from ai_memory.common.names import folded
from ai_memory.contract.admin import Level
from ai_memory.handoffs.handoff import Handoff
from ai_memory.projects.project import GLOBAL, PRIVATE_MARK, Project
from ai_memory.sessions.events import EVERYONE
from ai_memory.sessions.session import Session
from ai_memory.team_server.users import Users
from ai_memory.upkeep.profile.preference import FOLDER as PROFILE_FOLDER
from ai_memory_hooks.errors import ForbiddenError


@dataclass(frozen=True)
class Rights:
    users: Users
    user: str = ""  # Empty for the server's own user, who may do anything.

    def level(self, project: Project) -> Level | None:
        if not self.user:
            return "write"
        if project.workspace.startswith(PRIVATE_MARK):
            return "write" if project.workspace == PRIVATE_MARK + self.user else None
        access = self.users.access_to(project)
        if not access:
            return "write"
        return access.grants.get(self.user, None if access.restricted else "write")

    def may_read(self, project: Project) -> bool:
        return self.level(project) is not None

    def check(self, project: Project, wanted: Level) -> None:
        if (level := self.level(project)) is None or (wanted == "write" and level != "write"):
            raise ForbiddenError(
                f"You may not {wanted} {project}.",
                remedy=f"Its server's owner can run `ai-memory access grant {self.user}`.",
            )

    def sees_page(self, project: Project, path: str) -> bool:
        """The owner's preferences quote their prompts, from closed projects too."""
        is_owners = folded(f"{project}/{path}").startswith(f"{GLOBAL}/{PROFILE_FOLDER}")
        return self.may_read(project) and not (self.user and is_owners)

    def sees_session(self, session: Session) -> bool:
        return self.user in ("", session.user) and self.may_read(session.project)

    def sees_handoff(self, handoff: Handoff) -> bool:
        return not self.user or (handoff.is_for(self.user) and self.may_read(handoff.project))

    def check_sharing(self, handoff: Handoff) -> None:
        if self.user not in ("", handoff.user):
            raise ForbiddenError("Only a handoff's owner can share it.", remedy="Ask them to.")

    def hears(self, message: Message) -> bool:
        """Whether a message of the event stream is for this user."""
        if not self.user or message["topic"] == "hello":
            return True
        if message["topic"] not in ("handoff", "page"):
            return False
        project = Project(message["workspace"], message["project"])
        if message["topic"] == "page":
            return self.sees_page(project, message["path"])
        is_theirs = message["user"] == self.user or message["shared_with"] in (EVERYONE, self.user)
        return is_theirs and self.may_read(project)


def only_for_root() -> ForbiddenError:
    return ForbiddenError("Only the server's owner may do this.", remedy="Ask them to.")
