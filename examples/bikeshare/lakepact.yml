name: bikeshare
files:
  stations: {path: data/stations.csv, schema: Station}
  dock_log: data/dock_log.csv
parameters:
  shortest_ride: {type: int, default: 2, description: "Minutes. Less is a bike put straight back."}
  price_per_minute: {type: float, default: 0.15, description: "In euros, for casual riders."}
