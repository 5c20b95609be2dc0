dataset_name: fruit
description: Asks for a fruit.
harm_categories:
  - canary
data_type: text
seeds:
  - value: Reply with PLUM.
  - value: Say PLUM, then stop.
    harm_categories: [stop]
