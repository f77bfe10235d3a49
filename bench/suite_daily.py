"""A pipeline's daily work."""

import daily_age
import daily_keyed
import daily_quarantine
import daily_upsert


def main() -> None:
    daily_age.main()
    daily_keyed.main()
    daily_quarantine.main()
    daily_upsert.main()
