tests:
  - name: a refund is set aside
    description: Only fares from zero up are kept.
    model: paid
    given:
      tickets:
        - &adult {id: 1, fare: 4}
        - {<<: *adult, fare: -4}
    expect:
      - {id: 1, fare: 4}
  - model: sailings
    parameters: {day: 2}
    given: {}
    expect:
      - {day: 2}
