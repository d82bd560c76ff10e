"""What is known of a setting besides its value: its stage, its help and what it allows."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Any, Literal

from octoseg.errors import SettingsError


@dataclass(frozen=True, kw_only=True)
class SettingMetadata:
    name: str
    kind: type  # float, int, bool, str, or tuple for rising whole numbers
    stage: str
    title: str
    allowed: tuple[Any, ...]  # the choices of a word, or the lowest and highest number
    help: str
    unit: str = ""
    useful: tuple[float, float] | None = None  # a slider's range; else 1/10 to 10x the default
    needs: tuple[str, tuple[Any, ...]] | None = None  # another setting, and its values
    depends_on_method: bool = False  # it applies only to the methods that list it

    def checked(self, value: Any) -> Any:
        """The value as this setting's type, or an error that says what is allowed."""
        if find_spec("msgspec") is None:  # a bare GPU server, where Octoseg is not installed
            return value
        import msgspec

        try:
            plain = msgspec.to_builtins(value, enc_hook=lambda array: array.tolist())
            converted = msgspec.convert(plain, self._annotation(), strict=False)
        except (msgspec.ValidationError, AttributeError) as error:
            raise SettingsError(f"{self.name} must be {self._wording()}, not {value!r}") from error
        if self.kind is tuple and list(converted) != sorted(set(converted)):
            raise SettingsError(f"{self.name} must rise, not {list(converted)}")
        return converted

    def _annotation(self) -> Any:
        from msgspec import Meta

        if self.kind is bool:
            return bool
        if self.kind is str:
            return Literal[self.allowed]
        low, high = self.allowed
        if self.kind is tuple:
            return tuple[Annotated[int, Meta(ge=low, le=high)], ...]
        return Annotated[self.kind, Meta(ge=low, le=high)]

    def _wording(self) -> str:
        if self.kind in (bool, str):
            return f"one of {', '.join(map(str, self.allowed)).lower()}"
        noun = {float: "a number", int: "a whole number", tuple: "a list of whole numbers"}
        low, high = self.allowed
        return f"{noun[self.kind]} from {low:,} to {high:,}"
