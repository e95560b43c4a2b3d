"""Shows stored text. None of it can load an image, embed HTML or start a program."""

import html
import re

from markdown_it import MarkdownIt
from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser

from ai_memory_desktop.widgets import theme

# Qt lays text out on the thread that draws, so a huge page would freeze the window.
LIMIT = 40_000
_CUT = "\n\n… The rest is not shown here."
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
_MARKDOWN_WITHOUT_LINKS = MarkdownIt("js-default", {"breaks": True}).disable(
    ["image", "link", "autolink", "reference"]
)
_REDACTION = re.compile(r"\[REDACTED[^\]<>]{0,40}\]", re.IGNORECASE)
_SHEET = """
h1 {{ font-size: large; }} h2, h3, h4 {{ font-size: medium; }}
h1, h2, h3, h4 {{ font-weight: 600; margin-top: 16px; margin-bottom: 4px; }}
p, li {{ line-height: 125%; }} p, ul, ol {{ margin-top: 4px; margin-bottom: 6px; }}
a {{ color: {colors.accent}; }} blockquote {{ color: {colors.muted}; margin-left: 14px; }}
code, pre {{ font-family: "{monospace}"; }} pre {{ white-space: pre-wrap; margin: 0; }}
th, td {{ padding: 3px 10px 3px 0; text-align: left; }}
td.block {{ background-color: {colors.hover}; padding: 8px 10px; }}
.redacted {{ color: {colors.warning}; font-weight: 600; }}
"""


def _within_limit(text: str) -> str:
    return text if len(text) <= LIMIT else text[:LIMIT] + _CUT


class Reader(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._html = ""
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(20)
        self.anchorClicked.connect(self._follow)

    def show_markdown(self, text: str, *, with_links: bool = True) -> None:
        markdown = _MARKDOWN if with_links else _MARKDOWN_WITHOUT_LINKS
        self._show(markdown.render(_within_limit(text)))

    def show_fields(self, fields: dict[str, str]) -> None:
        """Named texts, exactly as they are."""
        self._show(
            "".join(
                f"<h4>{html.escape(name)}</h4><pre>{html.escape(_within_limit(text))}</pre>"
                for name, text in fields.items()
            )
        )

    def loadResource(self, kind: int, name: QUrl | str) -> bytes:
        return b""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._draw()

    def _show(self, markup: str) -> None:
        markup = _REDACTION.sub(r'<span class="redacted">\g<0></span>', markup)
        # Qt pads only table cells.
        markup = markup.replace("<pre>", '<table width="100%"><tr><td class="block"><pre>')
        markup = re.sub(r"\n?(</code>)?</pre>", r"\1</pre></td></tr></table>", markup)
        if markup != self._html:
            self._html = markup
            self._draw()

    def _draw(self) -> None:
        sheet = _SHEET.format(colors=theme.colors(self), monospace=theme.monospace())
        self.document().setDefaultStyleSheet(sheet)
        self.setHtml(self._html)

    def _follow(self, url: QUrl) -> None:
        if url.scheme() in ("http", "https"):
            QDesktopServices.openUrl(url)


class DiffReader(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("diff")
        self.setAccessibleName("Changes")
        self.setReadOnly(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setTabChangesFocus(True)
        self._colors = _DiffColors(self)

    def show_diff(self, diff: str) -> None:
        self.setPlainText(_within_limit(diff))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._colors.rehighlight()


class _DiffColors(QSyntaxHighlighter):
    def __init__(self, reader: QPlainTextEdit) -> None:
        super().__init__(reader.document())
        self._reader = reader

    def highlightBlock(self, text: str) -> None:
        is_header = text.startswith(("+++ ", "--- ", "@@", "diff ", "index "))
        if tone := "muted" if is_header else {"+": "good", "-": "bad"}.get(text[:1]):
            style = QTextCharFormat()
            style.setForeground(theme.colors(self._reader).tone(tone))
            self.setFormat(0, self.currentBlock().length(), style)
