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
