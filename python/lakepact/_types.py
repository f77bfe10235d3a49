"""Column types. ``T`` is required and ``T | None`` may hold nulls."""


class Bool:
    """True or false."""


class Int32:
    """A signed 32-bit integer."""


class Int64:
    """A signed 64-bit integer."""


class Float32:
    """A 32-bit floating-point number. NaN is a value, not a null."""


class Float64:
    """A 64-bit floating-point number. NaN is a value, not a null."""


class Decimal:
    """An exact number, sized by a marker: ``Annotated[Decimal, Precision(12, 2)]``."""


class String:
    """UTF-8 text."""


class Binary:
    """A run of bytes."""


class UUID:
    """A 16-byte UUID."""


class Date32:
    """A calendar day."""


class Date64:
    """A calendar day, stored as ``Date32`` is."""


class Time:
    """A time of day in microseconds, with no zone."""


class TimestampMicro:
    """A date and time in microseconds, with no zone."""


class TimestampMicroUTC:
    """An instant in microseconds."""


class TimestampNano:
    """A date and time in nanoseconds, with no zone. Needs Iceberg format 3."""


class TimestampNanoUTC:
    """An instant in nanoseconds. Needs Iceberg format 3."""


class Any:
    """Whichever storable type the model produces. It may hold nulls."""
