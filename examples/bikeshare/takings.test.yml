tests:
  - name: only casual riders pay
    model: takings
    parameters: {price_per_minute: 0.2}
    given:
      stations:
        - {station_id: 1, district: Harbour}
        - {station_id: 2, district: Old Town}
      rides:
        - {rider: casual, start_station: 1, minutes: 10}
        - {rider: casual, start_station: 1, minutes: 5}
        - {rider: member, start_station: 2, minutes: 60}
    expect:
      - {district: Harbour, rides: 2, euros: 3}
