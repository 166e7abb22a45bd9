"""Words for the learner, with both languages side by side so that neither can be forgotten."""

from typing import Literal, NamedTuple

Lang = Literal["en", "zh"]
LANGUAGES: tuple[Lang, ...] = ("en", "zh")


class Text(NamedTuple):
    en: str
    zh: str

    def say(self, lang: Lang) -> str:
        return self.zh if lang == "zh" else self.en

    def format(self, **values: object) -> "Text":
        """Fill in `{placeholders}`; a value that is itself a Text follows the language."""

        def fill(lang: Lang) -> str:
            return self.say(lang).format(**{k: v.say(lang) if isinstance(v, Text) else v for k, v in values.items()})

        return Text(fill("en"), fill("zh"))


class LabError(ValueError):
    """Something that the learner asked of k8slab cannot be done. A notebook shows the reason and no traceback."""

    def __init__(self, *lines: Text, lang: Lang = "en") -> None:
        super().__init__(*lines)
        self.lines = lines
        self.lang = lang

    def __str__(self) -> str:
        return "\n".join(line.say(self.lang) for line in self.lines)

    def _render_traceback_(self) -> list[str]:
        return [str(self)]
