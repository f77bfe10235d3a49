version: 2

sources:
  - name: desk
    description: What the lending desk records.
    tables:
      - name: members
        columns:
          - name: id
            data_tests: &key [unique, not_null]
          - name: branch
            data_tests:
              - not_null
              - relationships:
                  arguments: {to: ref('branches'), field: code}
      - name: loans
        columns:
          - name: id
            data_tests: *key
          - name: member_id
            data_tests: [not_null]
          - name: days_late
            data_tests:
              - not_null
              - dbt_utils.accepted_range:
                  arguments: {min_value: 0, max_value: 365}
