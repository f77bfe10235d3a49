version: 2

seeds:
  - name: branches
    columns:
      - name: code
        data_tests: [unique, not_null]
  - name: books
    columns:
      - name: id
        data_tests: [unique, not_null]
      - name: shelf
        data_tests:
          - accepted_values:
              arguments:
                values: [nature, history]
