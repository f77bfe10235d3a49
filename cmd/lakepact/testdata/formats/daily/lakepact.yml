name: ferry
catalog: catalog
parameters:
  day: {type: int, default: 9}
