"""Our server among an agent's MCP servers."""

from dataclasses import dataclass
from typing import Any

from ai_memory_hooks.agents.wiring import Mcp
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install import marks
from ai_memory_hooks.install.choices import DEFAULT_SERVER_URL, SERVER_NAME
from ai_memory_hooks.install.documents import Document, Keys
from ai_memory_hooks.install.launcher import Launcher
from ai_memory_hooks.install.parts.part import SettingsPart, fill, without_shell
from ai_memory_hooks.install.plan import InstallPlan


@dataclass(frozen=True)
class McpEntry(SettingsPart):
    mcp: Mcp
    launcher: Launcher

    def add(self, plan: InstallPlan) -> None:
        document = self._planned(plan)
        self._require(document, self.mcp.requires)
        keys, entry = (*self._at(document), self.launcher.choices.server_name), self._entry()
        present, is_ours = document.get(keys), keys in self._ours(document)
        if is_ours and marks.command_in(present) and marks.command_in(entry):
            # Whatever else the user set on the entry stays.
            for key in sorted(entry.keys() & {"command", "args"}):
                document.set((*keys, key), entry[key])
        elif present is not None and not is_ours and keys[-1] != SERVER_NAME:
            raise UserError(
                f"{self.path} already has a server named {keys[-1]!r}.", remedy="Use another name."
            )
        elif is_ours or present is None or plan.may_replace_rust(self.path):
            document.set(keys, entry)
        else:
            return
        plan.write(self.path, document.to_bytes())

    def _remove_from(self, document: Document, plan: InstallPlan) -> None:
        if ours := self._ours(document):
            at = self._at(document)
            for keys in ours:
                document.remove(keys)
            self._tidy_and_write(plan, document, [at], self.mcp.requires)

    def _at(self, document: Document) -> Keys:
        other = self.mcp.other_spelling
        return other if other and document.get(other) is not None else self.mcp.at

    def _entry(self) -> Any:
        server = self.launcher.choices.server_url
        template = self.mcp.remote_entry if server else self.mcp.entry
        if template is None:
            raise UserError(
                f"{self.launcher.agent.name} has no known way to reach {server} without the token "
                "being written into its settings.",
                remedy="Add that server by hand, or leave out --server-url to use the local one.",
            )
        url = f"{server or DEFAULT_SERVER_URL}/mcp"
        return fill(template, {"URL": url, **without_shell(self.launcher.bridge())})

    def _ours(self, document: Document) -> list[Keys]:
        at = self._at(document)
        servers = document.expect(at, dict).items()
        return [(*at, name) for name, entry in servers if self._is_ours(entry)]

    def _is_ours(self, entry: object) -> bool:
        """An HTTP entry runs nothing that could mark it, so it counts if it is just as we write."""
        if not isinstance(entry, dict) or (template := self.mcp.remote_entry) is None:
            return marks.is_ours(entry)
        url = entry.get("url") or entry.get("httpUrl")
        return marks.is_ours(entry) or entry == fill(template, {"URL": url})
