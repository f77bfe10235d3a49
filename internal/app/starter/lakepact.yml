name: shop
files:
  orders: data/orders.csv
parameters:
  since: {type: date, default: 2026-01-01}
