# Results are those that we measured. README.md says how.
Collections:
- Name: leaf
  README: configs/leaf/README.md
  Paper:
    Title: An Approach for Plant Leaf Image Segmentation Based on YOLOV8 and the Improved DEEPLABV3+
    URL: https://doi.org/10.3390/plants12193438
Models:
- Name: leaf_deeplabv3plus_aspp
  In Collection: leaf
  Config: configs/leaf/deeplabv3plus_aspp.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 94.3
      mAcc: 97.2
      mBF_matlab: 88.2
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 93.8
      mAcc: 97.0
      mBF_matlab: 89.2
- Name: leaf_deeplabv3plus_dense
  In Collection: leaf
  Config: configs/leaf/deeplabv3plus_dense.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 94.3
      mAcc: 97.3
      mBF_matlab: 88.2
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 93.9
      mAcc: 97.0
      mBF_matlab: 89.5
- Name: leaf_deeplabv3plus_dense_sp
  In Collection: leaf
  Config: configs/leaf/deeplabv3plus_dense_sp.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 95.0
      mAcc: 97.6
      mBF_matlab: 88.1
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 91.2
      mAcc: 95.7
      mBF_matlab: 89.1
- Name: leaf_deeplabv3plus_dense_sp_whole
  In Collection: leaf
  Config: configs/leaf/deeplabv3plus_dense_sp_whole.py
- Name: leaf_deeplabv3plus_sp
  In Collection: leaf
  Config: configs/leaf/deeplabv3plus_sp.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 94.2
      mAcc: 97.4
      mBF_matlab: 88.0
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 92.8
      mAcc: 96.5
      mBF_matlab: 88.9
- Name: leaf_yolov8m
  In Collection: leaf
  Config: configs/leaf/yolov8m.py
