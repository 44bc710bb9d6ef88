Collections:
- Name: starter
  README: configs/starter/README.md
Models:
- Name: starter_head
  In Collection: starter
  Config: configs/starter/head.py
- Name: starter_leaves
  In Collection: starter
  Config: configs/starter/leaves.py
- Name: starter_plants
  In Collection: starter
  Config: configs/starter/plants.py
- Name: starter_small
  In Collection: starter
  Config: configs/starter/small.py
- Name: starter_detector_1
  In Collection: starter
  Config: configs/starter/detector_1.py
- Name: starter_detector_2
  In Collection: starter
  Config: configs/starter/detector_2.py
- Name: starter_detector_3
  In Collection: starter
  Config: configs/starter/detector_3.py
- Name: starter_detector_4
  In Collection: starter
  Config: configs/starter/detector_4.py
- Name: starter_detector_5
  In Collection: starter
  Config: configs/starter/detector_5.py
- Name: starter_detector_6
  In Collection: starter
  Config: configs/starter/detector_6.py
- Name: starter_segmenter_1
  In Collection: starter
  Config: configs/starter/segmenter_1.py
- Name: starter_segmenter_2
  In Collection: starter
  Config: configs/starter/segmenter_2.py
- Name: starter_segmenter_3
  In Collection: starter
  Config: configs/starter/segmenter_3.py
