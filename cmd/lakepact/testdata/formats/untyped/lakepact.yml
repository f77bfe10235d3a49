name: pier
catalog: catalog
