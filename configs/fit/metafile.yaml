Collections:
- Name: fit
  README: configs/fit/README.md
Models:
- Name: fit_canopy_segmenter
  In Collection: fit
  Config: configs/fit/canopy_segmenter.py
- Name: fit_fast_detector
  In Collection: fit
  Config: configs/fit/fast_detector.py
- Name: fit_fast_segmenter
  In Collection: fit
  Config: configs/fit/fast_segmenter.py
- Name: fit_main_leaf_segmenter
  In Collection: fit
  Config: configs/fit/main_leaf_segmenter.py
- Name: fit_paper_detector
  In Collection: fit
  Config: configs/fit/paper_detector.py
- Name: fit_paper_segmenter
  In Collection: fit
  Config: configs/fit/paper_segmenter.py
