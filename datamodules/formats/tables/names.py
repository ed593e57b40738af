"""The customary names of columns and languages."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import regex

from rnnsuite.datamodules.unicode import normalised


class Role(NamedTuple):
    """What a column is for. A name in an earlier tier wins; two in the same tier leave a doubt."""

    noun: str
    tiers: tuple[frozenset[str], ...]

    def among(self, columns: Sequence[str]) -> list[str]:
        """The columns with the best names for this role; failing those, ones like `Review Text`."""
        for tier in self.tiers:
            if found := [column for column in columns if key_of(column) in tier]:
                return found
        return [column for column in columns if key_of(column).rpartition("_")[2] in self.tiers[0]]


def key_of(name: str) -> str:
    """A name without its letter case, spacing, punctuation and remarks in brackets."""
    name = re.sub(r"\(.*\)", "", normalised("NFKC", name[:200]))
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold()))


def _role(noun: str, *tiers: str) -> Role:
    return Role(noun, tuple(frozenset(tier.split()) for tier in tiers))


TEXT = _role(
    "text",
    "text sentence review tweet text_a review_text review_body texte texto testo tekst текст 文本",
    "texts sentences reviews tweets content body message comment comments comment_text document utterance "
    "phrase feedback description post sms input question query satz 评论 评论内容 内容 句子",
    "title headline subject summary",
)
LABEL = _role(
    "label",
    "label labels sentiment class category target polarity intent emotion étiquette etiqueta kategorie "
    "catégorie categoría метка 标签 类别",
    "classes categories topic topics tag tags label_text label_name class_name y accept cats 情感",
    "rating stars",
)
TOKENS = _role("tokens", "tokens words token word", "text sentence", "content data")
TAGS = _role(
    "tags",
    "ner_tags ner_tag ner_labels ner bio_tags iob_tags",
    "tags tag labels label bio iob",
    "spans entities ents annotations",
)
WORD_TAGS = _role("tags", "upos pos_tags pos upos_tags pos_tag", "xpos", "tags tag labels label", "spans")
WORDS = _role("words", "words tokens segmented segments", "text sentence", "content")
SPANS = _role("entities", "spans entities ents", "label labels ner", "annotations")
SENTENCE_ID = _role("sentence number", "sentence_id sent_id sentence_idx sentence_number sentence sent")
SOURCE = _role(
    "source text",
    "source src source_text src_text source_sentence",
    "input input_text original",
    "text sentence",
)
TARGET = _role("translation", "target tgt trg target_text tgt_text target_sentence", "translation output reference")
_FILE = "file_name filename file_path filepath path file"
AUDIO = _role(
    "recording",
    "audio audio_filepath",
    "audio_path audio_file wav wav_filename wav_path recording clip",
    _FILE,
)
TRANSCRIPT = _role("transcript", "text sentence transcript transcription", "normalized_text utterance words wrd label")
OFFSET = _role("offset", "offset")
DURATION = _role("duration", "duration")
START = _role("start", "start start_time begin begin_time start_s start_sec start_seconds")
END = _role("end", "end end_time stop end_s end_sec end_seconds")
TIER = _role("tier", "tier tier_id tier_name")
SPEAKER = _role("speaker", "speaker_id client_id", "speaker spk spk_id")
IMAGE = _role(
    "image",
    "image img picture photo",
    "image_path image_file image_name image_filename img_path",
    _FILE,
    "image_id image_url url",
)
CAPTION = _role("caption", "caption captions", "text sentence sentences description comment alt alt_text")
FOLDER = _role("folder", "filepath file_path folder subfolder dir directory subdir")
STROKES = _role("strokes", "strokes", "ink traces drawing")
WRITTEN = Role(TEXT.noun, (*TEXT.tiers, frozenset({"word", "label", "transcription"})))
WRITER = _role("writer", "writer_id", "writer author")
DOCUMENT = _role(
    "text",
    "text paragraphs lines poem lyrics story article",
    "content body document sentence message review tweet comment description name 文本 内容",
)
TURNS = _role("conversation", "messages conversation conversations dialog dialogue turns utterances history")
PROMPT = _role("prompt", "prompt context history question input instruction query", "message user source text")
REPLY = _role("reply", "reply response answer output completion", "assistant target")
QUESTION = _role("question", "question query", "prompt text")
ANSWER = _role("answer", "answer multiple_choice_answer", "answers label reply response")
TIME = _role(
    "time", "date time datetime timestamp date_time ds", "day month week year quarter period datum 日期 时间 t step"
)
TREE = _role("tree", "tree parse parse_tree brackets", "text sentence")
NODE = _role("node's id", "id node node_id vertex", "paper_id name key index idx")
GRAPH = _role("graph's id", "graph graph_id", "molecule molecule_id")
EDGE_START = _role("edge's start", "source src from u", "source_id src_id from_id start node_1 node1 head citing")
EDGE_END = _role("edge's end", "target dst to v", "target_id dst_id to_id tgt end node_2 node2 tail cited")
NODES = _role("nodes", "nodes vertices")
EDGES = _role("edges", "edges links")
SPLIT = _role("split", "split")
ASIDE = _role(
    "note on the row",
    "id idx index no nr number row uid uuid key date time timestamp created_at unnamed_0 split url "
    "speaker writer duration offset start end notes note annotation_id annotator lead_time updated_at",
)

_ROLES = (
    TEXT,
    LABEL,
    TOKENS,
    TAGS,
    SENTENCE_ID,
    SOURCE,
    TARGET,
    AUDIO,
    TRANSCRIPT,
    IMAGE,
    CAPTION,
    STROKES,
    WORD_TAGS,
    PROMPT,
    REPLY,
    ANSWER,
)
CUSTOMARY = frozenset(
    {"id", "idx", "index", "tree", "node", "node_id", "graph", "graph_id", "from", "to", *TIME.tiers[0]}.union(
        *(tier for role in _ROLES for tier in role.tiers)
    )
)

_SCRIPTS = {
    "Han": "zh", "Hiragana": "ja", "Hangul": "ko", "Cyrillic": "ru uk be bg mk kk mn", "Greek": "el",
    "Arabic": "ar fa ur", "Hebrew": "he", "Devanagari": "hi mr ne", "Bengali": "bn", "Tamil": "ta",
    "Thai": "th",
}  # fmt: skip
_LANGUAGE_NAMES = """
    af afr afrikaans, am amh amharic, ar ara arabic, az aze azerbaijani, be bel belarusian, bg bul bulgarian,
    bn ben bengali, bs bos bosnian, ca cat catalan, cs ces czech, cy cym welsh, da dan danish,
    de deu ger german deutsch, el ell greek, en eng english englisch anglais inglés, eo epo esperanto,
    es spa spanish español, et est estonian, eu eus basque, fa fas persian, fi fin finnish,
    fr fra fre french français, ga gle irish, gl glg galician, gu guj gujarati, ha hau hausa, he heb hebrew,
    hi hin hindi, hr hrv croatian, hu hun hungarian, hy hye armenian, id ind indonesian, is isl icelandic,
    it ita italian italiano, ja jpn japanese 日本語, ka kat georgian, kk kaz kazakh, km khm khmer,
    kn kan kannada, ko kor korean, la lat latin, lt lit lithuanian, lv lav latvian, mk mkd macedonian,
    ml mal malayalam, mn mon mongolian, mr mar marathi, ms msa malay, mt mlt maltese, my mya burmese,
    ne nep nepali, nl nld dutch, no nor nb norwegian, pa pan punjabi, pl pol polish,
    pt por portuguese português, ro ron romanian, ru rus russian русский, si sin sinhala, sk slk slovak,
    sl slv slovenian, sq sqi albanian, sr srp serbian, sv swe swedish, sw swa swahili, ta tam tamil,
    te tel telugu, th tha thai, tl tgl tagalog, tr tur turkish, uk ukr ukrainian, ur urd urdu, uz uzb uzbek,
    vi vie vietnamese, yo yor yoruba, zh zho cmn chinese mandarin 中文, zu zul zulu
"""
_LANGUAGES = {name: names.split()[0] for names in _LANGUAGE_NAMES.split(",") for name in names.split()}


def language_of(name: str) -> str | None:
    """The two-letter code of a language given as `de`, `deu`, `German`, `de-AT` or `text_de`."""
    words = [word for word in key_of(name).split("_") if word not in ("text", "sentence", "sentences")]
    has_region = len(words) == 2 and re.fullmatch(r"[a-z]{2,3}[-_][A-Za-z]{2,4}", name.strip())
    return _LANGUAGES.get(words[0]) if len(words) == 1 or has_region else None


def is_written_in(language: str, texts: list[Any]) -> bool:
    """Whether most of the texts are in the script of this language; Latin where it is not listed."""
    if not (code := language_of(language)):
        return False
    script = next((script for script, codes in _SCRIPTS.items() if code in codes.split()), "Latin")
    return 2 * sum(bool(regex.search(rf"\p{{{script}}}", str(text))) for text in texts) > len(texts)
