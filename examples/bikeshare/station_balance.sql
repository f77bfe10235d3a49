-- lakepact: materialization_strategy = REPLACE
-- lakepact: doc = How many bikes each station gains or loses, for planning the van's round.
-- lakepact: column station: Annotated[String, PrimaryKey, Station["name"]]
-- lakepact: column docks: Int64
-- lakepact: column gained: Annotated[Int64, Doc("Arrivals less departures.")]
WITH arrivals AS (SELECT end_station AS station_id, count(*) AS bikes FROM rides GROUP BY ALL),
departures AS (SELECT start_station AS station_id, count(*) AS bikes FROM rides GROUP BY ALL)
SELECT
    stations.name AS station,
    stations.docks,
    coalesce(arrivals.bikes, 0) - coalesce(departures.bikes, 0) AS gained
FROM stations
LEFT JOIN arrivals USING (station_id)
LEFT JOIN departures USING (station_id)
