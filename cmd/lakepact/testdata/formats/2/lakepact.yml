name: inn
catalog: catalog
