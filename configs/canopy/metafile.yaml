# Results are those that we measured. README.md says how.
Collections:
- Name: canopy
  README: configs/canopy/README.md
  Paper:
    Title: 'ThelR547v1: An Asymmetric Dilated Convolutional Neural Network for Real-time Semantic Segmentation of Horticultural Crops'
    URL: https://doi.org/10.3390/s22228807
Models:
- Name: canopy_deeplabv3plus_inceptionresnetv2
  In Collection: canopy
  Config: configs/canopy/deeplabv3plus_inceptionresnetv2.py
  Results:
  - Task: Semantic Segmentation
    Dataset: shrunk peanut val, after 400 steps
    Metrics:
      mIoU: 86.3
      mAcc: 92.9
      mBF_matlab: 76.9
  - Task: Semantic Segmentation
    Dataset: wheat val, after 400 steps
    Metrics:
      mIoU: 75.0
      mAcc: 87.3
      mBF_matlab: 80.1
- Name: canopy_deeplabv3plus_mobilenetv2
  In Collection: canopy
  Config: configs/canopy/deeplabv3plus_mobilenetv2.py
  Results:
  - Task: Semantic Segmentation
    Dataset: shrunk peanut val, after 400 steps
    Metrics:
      mIoU: 90.6
      mAcc: 94.6
      mBF_matlab: 88.3
  - Task: Semantic Segmentation
    Dataset: wheat val, after 400 steps
    Metrics:
      mIoU: 74.3
      mAcc: 89.3
      mBF_matlab: 78.6
- Name: canopy_deeplabv3plus_mobilenetv2_1k
  In Collection: canopy
  Config: configs/canopy/deeplabv3plus_mobilenetv2_1k.py
  Results:
  - Task: Semantic Segmentation
    Dataset: peanut val
    Metrics:
      mIoU: 92.86
      mAcc: 96.17
      aAcc: 97.93
      weightedIoU: 96.01
      mBF_matlab: 92.87
- Name: canopy_deeplabv3plus_resnet50
  In Collection: canopy
  Config: configs/canopy/deeplabv3plus_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: shrunk peanut val, after 400 steps
    Metrics:
      mIoU: 90.3
      mAcc: 95.2
      mBF_matlab: 87.9
  - Task: Semantic Segmentation
    Dataset: wheat val, after 400 steps
    Metrics:
      mIoU: 70.5
      mAcc: 80.8
      mBF_matlab: 72.1
- Name: canopy_deeplabv3plus_xception
  In Collection: canopy
  Config: configs/canopy/deeplabv3plus_xception.py
  Results:
  - Task: Semantic Segmentation
    Dataset: shrunk peanut val, after 400 steps
    Metrics:
      mIoU: 89.5
      mAcc: 93.9
      mBF_matlab: 86.8
  - Task: Semantic Segmentation
    Dataset: wheat val, after 400 steps
    Metrics:
      mIoU: 77.0
      mAcc: 89.4
      mBF_matlab: 83.1
- Name: canopy_thelr547v1
  In Collection: canopy
  Config: configs/canopy/thelr547v1.py
  Results:
  - Task: Semantic Segmentation
    Dataset: shrunk peanut val, after 400 steps
    Metrics:
      mIoU: 92.8
      mAcc: 95.7
      mBF_matlab: 92.7
  - Task: Semantic Segmentation
    Dataset: wheat val, after 400 steps
    Metrics:
      mIoU: 78.1
      mAcc: 87.8
      mBF_matlab: 84.6
- Name: canopy_thelr547v1_1k
  In Collection: canopy
  Config: configs/canopy/thelr547v1_1k.py
  Results:
  - Task: Semantic Segmentation
    Dataset: peanut val
    Metrics:
      mIoU: 92.75
      mAcc: 95.99
      aAcc: 97.91
      weightedIoU: 95.96
      mBF_matlab: 92.11
- Name: canopy_thelr547v1_aug2
  In Collection: canopy
  Config: configs/canopy/thelr547v1_aug2.py
- Name: canopy_thelr547v1_grey
  In Collection: canopy
  Config: configs/canopy/thelr547v1_grey.py
