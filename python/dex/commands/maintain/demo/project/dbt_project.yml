name: plant_shop
version: "1.0.0"
profile: plant_shop

models:
  plant_shop:
    staging:
      +materialized: view
    marts:
      +materialized: table
