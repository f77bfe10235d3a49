version: 2

models:
  - name: member_activity
    description: One row for each member, with or without loans.
    columns:
      - name: member_id
        data_tests:
          - unique
          - not_null
          - relationships:
              arguments: {to: ref('stg_members'), field: member_id}
      - name: loans
        data_tests: [not_null]
      - name: fine_cents
        data_tests:
          - not_null:
              config:
                where: loans > 0

  - name: branch_loans
    data_tests:
      - dbt_utils.unique_combination_of_columns:
          arguments:
            combination_of_columns: [branch, status]
    columns:
      - name: branch
        data_tests:
          - unique:
              config:
                severity: warn

  - name: overdue_loans
    columns:
      - name: loan_id
        data_tests: [unique]
      - name: days_late
        data_tests:
          - dbt_utils.accepted_range:
              arguments: {min_value: 0, inclusive: false}
      - name: notice
        data_tests:
          - accepted_values:
              arguments:
                values: [reminder, letter]

  - name: catalogue
    config:
      contract: {enforced: true}
    columns:
      - name: book_id
        data_type: integer
        constraints:
          - type: primary_key
      - name: title
        data_type: text
      - name: shelf
        data_type: text
        constraints:
          - type: not_null

  - name: branch_directory
    config:
      contract: {enforced: true}
    columns:
      - name: code
        data_type: text
      - name: name
        data_type: text
      - name: floor_area
        data_type: double precision

  - name: member_cards
    columns:
      - name: member_id
        data_tests: [unique]
      - name: branch_name
        data_tests: [not_null]

  - name: loan_history
    columns:
      - name: loan_id
        data_tests: [unique, not_null]
