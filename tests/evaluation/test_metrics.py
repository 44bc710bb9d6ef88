import numpy as np
import pytest
import torch
from mmseg.evaluation import IoUMetric

from leaf_mmplugin.evaluation import BFScoreMetric, LeafBoxMetric


def evaluate(metric, classes, samples):
    metric.dataset_meta = dict(classes=classes)
    metric.process({}, samples)
    return metric.evaluate(len(samples))


def test_iou_and_accuracy_equal_mmsegs():
    torch.manual_seed(0)
    samples = []
    for _ in range(3):
        predicted, true = torch.randint(3, (2, 1, 30, 40))
        true[:, :4] = 255
        samples.append(dict(pred_sem_seg=dict(data=predicted), gt_sem_seg=dict(data=true)))
    ours, stock = (
        evaluate(metric, list("abcd"), samples) for metric in (BFScoreMetric(), IoUMetric())
    )
    assert {name: ours[name] for name in stock} == pytest.approx(stock, abs=0.006)
    assert {"mBF", "weightedIoU"} <= ours.keys()


def boxes_sample(found):
    true = [[0, 0, 10, 10], [20, 20, 40, 40], [50, 50, 60, 60]]
    found = torch.tensor(np.reshape(found, (-1, 5)), dtype=torch.float32)
    return dict(
        img_id=0,
        ori_shape=(100, 100),
        instances=[dict(bbox=box, bbox_label=0) for box in true],
        pred_instances=dict(bboxes=found[:, :4], scores=found[:, 4], labels=found[:, 4].long()),
    )


def test_precision_and_recall_are_taken_at_the_best_threshold():
    found = [[0, 0, 10, 10, 0.9], [20, 20, 40, 40, 0.3], [70, 70, 90, 90, 0.1]]
    scores = evaluate(LeafBoxMetric(), ["leaf"], [boxes_sample(found)])
    assert 0.1 < scores.pop("threshold") < 0.3
    expected = {
        "precision": 100,
        "recall": 66.7,
        "mAP50": 66.3,
        "mAP50-95": 66.3,
    }  # 67 of 101 steps
    assert scores == pytest.approx(expected, abs=0.05)


def test_a_detector_that_finds_nothing_scores_zero():
    scores = evaluate(LeafBoxMetric(), ["leaf"], [boxes_sample([])])
    assert (scores["recall"], scores["mAP50"]) == (0, 0)
