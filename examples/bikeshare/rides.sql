-- lakepact: materialization_strategy = REPLACE
-- lakepact: partitioned_by = day(undocked_at)
-- lakepact: output_schema = Ride
SELECT
    ride_id,
    rider,
    start_station,
    end_station,
    undocked_at,
    date_diff('minute', undocked_at, docked_at) AS minutes
FROM dock_log
-- A bike that is still out has no end yet.
WHERE end_station IS NOT NULL
  AND docked_at IS NOT NULL
  AND date_diff('minute', undocked_at, docked_at) >= $shortest_ride
