version: 2

models:
  - name: stg_members
    columns:
      - name: member_id
        data_tests: [unique, not_null]
      - name: branch
        data_tests:
          - relationships:
              arguments: {to: ref('branches'), field: code}
      - name: age_group
        data_tests:
          - accepted_values:
              arguments:
                values: [adult, child]
  - name: stg_loans
    data_tests:
      - dbt_utils.expression_is_true:
          arguments:
            expression: returned_on >= lent_on
    columns:
      - name: loan_id
        data_tests: [unique, not_null]
      - name: member_id
        data_tests:
          - relationships:
              arguments: {to: ref('stg_members'), field: member_id}
      - name: lent_on
        data_tests: [not_null]
      - name: fine_cents
        description: "{{ doc('fine_cents') }}"
      - name: status
        data_tests:
          - accepted_values:
              arguments:
                values: [out, back]
