tests:
  - name: a station with no rides gains nothing
    model: station_balance
    given:
      stations:
        - {station_id: 1, name: Quay}
        - {station_id: 2, name: Market}
        - {station_id: 3, name: Hilltop}
      rides:
        - {start_station: 1, end_station: 2}
        - {start_station: 1, end_station: 2}
    expect:
      - {station: Quay, gained: -2}
      - {station: Market, gained: 2}
      - {station: Hilltop, gained: 0}
