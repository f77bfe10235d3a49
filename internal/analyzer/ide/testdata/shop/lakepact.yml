name: shop
files:
  raw_customers: data/customers.csv
  raw_orders: data/orders.csv
  raw_items: data/items.csv
  raw_payments: data/payments.csv
  raw_visits: data/visits.jsonl
  products: {path: data/products.csv, schema: Product}
  countries:
    path: data/countries.csv
    schema: Country
    delimiter: ";"
parameters:
  opened_on:
    type: date
    default: 2026-01-01
  large_order: {type: float, default: 60.0}
rules:
  possible-null: error
