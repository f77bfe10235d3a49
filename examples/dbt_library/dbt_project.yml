name: library
profile: library
flags:
  send_anonymous_usage_stats: false
vars:
  daily_fine_cents: 20
on-run-start:
  - "{{ load_desk() }}"
models:
  library:
    marts:
      +materialized: table
