name: depot
catalog: catalog
