# The cases that each engine cannot run, under the reason. The checker skips what DuckDB does.

duckdb:
  it has no type for binary_view:
    - binary views
  it has no type for date64[ms]:
    - date64 at midnight
    - date64 at noon
  it has no type for decimal256(39, 0):
    - "39 digits cannot be stored"
  it has no type for fixed_size_binary[16]:
    - "16 fixed bytes to UUID"
  it has no type for fixed_size_binary[2]:
    - fixed binaries
  it has no type for halffloat:
    - float16 to Float32
  it has no type for large_binary:
    - large binaries
  it has no type for large_list:
    - large lists
  it has no type for large_string:
    - large strings
  it has no type for list_view:
    - list views
  it has no type for run_end_encoded:
    - run ends
  it has no type for string_view:
    - string views
  it has no type for time32[ms]:
    - time in milliseconds
  it has no type for timestamp[ms, tz=Europe/Paris]:
    - zoned milliseconds
  it has no type for timestamp[ns, tz=UTC]:
    - a stray nanosecond

spark:
  it cannot write the contract's type to Iceberg:
    - microseconds to nanoseconds
    - beyond the year 2262
    - enum on Any
  it has no infinite date or timestamp:
    - infinite dates
    - infinite timestamps
  it has no type for binary_view:
    - binary views
  it has no type for date64[ms]:
    - date64 at midnight
    - date64 at noon
  it has no type for decimal256(39, 0):
    - "39 digits cannot be stored"
  it has no type for dictionary:
    - dictionaries and SQL enums
    - a null in a dictionary
    - enum of a dictionary
  it has no type for arrow.json:
    - JSON is a string
  it has no type for arrow.uuid:
    - UUIDs
    - UUID to string
  it has no type for hugeint:
    - a sum that fits Int64
    - a sum beyond Int64
    - a sum of 39 digits
  it has no type for fixed_size_binary[16]:
    - "16 fixed bytes to UUID"
  it has no type for fixed_size_binary[2]:
    - fixed binaries
  it has no type for fixed_size_list:
    - fixed-size lists
  it has no type for halffloat:
    - float16 to Float32
  it has no type for large_binary:
    - large binaries
  it has no type for large_list:
    - large lists
  it has no type for large_string:
    - large strings
  it has no type for list_view:
    - list views
  it has no type for run_end_encoded:
    - run ends
  it has no type for string_view:
    - string views
  it has no type for time32[ms]:
    - time in milliseconds
  it has no type for time64[ns]:
    - time in nanoseconds
  it has no type for time64[us]:
    - times
    - range of times
  it has no type for timestamp[ms, tz=Europe/Paris]:
    - zoned milliseconds
  it has no type for timestamp[ns, tz=UTC]:
    - a stray nanosecond
  it has no type for timestamp[ns]:
    - nanoseconds
    - whole microseconds
  it has no type for timestamp[s]:
    - seconds to microseconds
  it has no type for uint16:
    - uint16 to Int32
  it has no type for uint32:
    - uint32 to Int64
  it has no type for uint64:
    - uint64 to a decimal
    - uint64 beyond Int64

pyarrow:
  Arrow has no 128-bit integer:
    - a sum that fits Int64
    - a sum beyond Int64
    - a sum of 39 digits
  Arrow has no infinite date or timestamp:
    - infinite dates
    - infinite timestamps

polars:
  Arrow has no 128-bit integer:
    - a sum that fits Int64
    - a sum beyond Int64
    - a sum of 39 digits
  Arrow has no infinite date or timestamp:
    - infinite dates
    - infinite timestamps
  Polars has no 256-bit decimal and no interval:
    - an interval cannot be stored
    - "39 digits cannot be stored"
  it refuses the Arrow table:
    - run ends
    - list views
  it turns the input into another type:
    - times
    - UUIDs
    - fixed binaries
    - seconds to microseconds
    - time in milliseconds
    - date64 at midnight
    - date64 at noon
    - "16 fixed bytes to UUID"
    - UUID to string
    - range of times

pandas:
  Arrow has no 128-bit integer:
    - a sum that fits Int64
    - a sum beyond Int64
    - a sum of 39 digits
  Arrow has no infinite date or timestamp:
    - infinite dates
    - infinite timestamps

numpy:
  Arrow has no 128-bit integer:
    - a sum that fits Int64
    - a sum beyond Int64
    - a sum of 39 digits
  Arrow has no infinite date or timestamp:
    - infinite dates
    - infinite timestamps
  NumPy cannot tell NaN from null:
    - floats keep NaN and infinity
    - NaN is not null
    - enum of floats
    - NaN fails a lower bound
    - NaN fails an upper bound
    - finite doubles
    - NaN equals itself and zeros are equal
  NumPy has no nested types:
    - run ends
    - large lists
    - list views
    - fixed-size lists
    - maps
    - fields match by name
    - inside a list
    - entries to a map
    - entries that are no map
    - an entry with a null key
    - inside a struct
    - refused inside a list
    - other struct fields
    - required items
    - required map values
    - nothing counts under a null struct
    - enum of map keys
    - range three levels down
    - length counts items
    - length counts entries
    - finite items
    - unique over all lists
    - a sample gives the key of its row
    - references to nothing
    - a check reads a field
  it refuses the Arrow table:
    - time in nanoseconds
  it turns the input into another type:
    - fixed binaries
    - int32 to Int64
    - time in milliseconds
    - Any takes the stored type
    - a whole decimal to Int32
    - whole decimals to Float64
    - fractions that read back
    - fractions that do not
    - fewer whole digits that fit
    - fewer whole digits that do not
    - date64 at midnight
    - date64 at noon
    - "16 fixed bytes to UUID"
    - less scale
    - a fraction to an integer
    - an interval cannot be stored
    - "39 digits cannot be stored"
    - required
    - enum of decimals
    - bounds that allow no integer
    - unique decimals
    - a key is required
    - references
