-- lakepact: kind = expectation
SELECT station, gained, docks FROM station_balance WHERE gained > docks
