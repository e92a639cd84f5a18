// The files of this folder that declare an evaluation, in the order in which they run. One that changes the model's
// weights comes last.
EVALUATION(cls_mean_cosine)
EVALUATION(from_mean)
EVALUATION(direct_probe)
EVALUATION(retrained_heads)
EVALUATION(transfer)
EVALUATION(retention)
EVALUATION(weights)
EVALUATION(interpolation)
