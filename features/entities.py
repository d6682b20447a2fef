"""Named entities. They are a layer of their own, since they cost more than the whole parse."""

import numpy as np

from features import resources
from features.annotation import single_spaced
from features.corpus import Corpus, Layer

ENTITY_TYPES = (
    "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT "
    "QUANTITY TIME WORK_OF_ART".split()
)
ENTITY_IDS = {name: number for number, name in enumerate(["padding", "", *ENTITY_TYPES])}


def entities(corpus: Corpus) -> Layer:
    """Each passage token's entity type, as its id."""
    nlp = resources.pipeline()
    passages = (nlp.make_doc(single_spaced(example.texts[0])) for example in corpus.examples)
    documents = resources.entity_recogniser().pipe(passages, batch_size=16)
    ids = ([ENTITY_IDS[token.ent_type_] for token in document] for document in documents)
    return Layer([{"entities": np.array(row, np.uint8)} for row in ids])
