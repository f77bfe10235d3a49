name: shop
catalog: catalog
parameters:
  limit: {type: int, default: 10}
