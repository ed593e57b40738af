# What `rnnsuite info` says of each shipped model. ship.py adds the test score, and `storage` says how it packs.
# `for fine-tuning` replaces settings that suit only a large corpus, since a user's run starts from the model's.
sentiment:
  storage: int8
  for fine-tuning: &small-data {linear: true, dropout: 0.4}
  does: Labels an English text as negative or positive.
  data: >-
    It goes on from sentiment-3, with all of that model's data and its teacher. Beside them are the Stanford Sentiment
    Treebank (Socher et al., 2013), and model-labelled sentences of the English Web Treebank (Silveira et al., 2014) and of
    NLTK's Twitter samples. A second teacher for film reviews is distilbert-base-uncased-finetuned-sst-2-english (Sanh et
    al., 2019). Word vectors from the table of BERT base, uncased (Devlin et al., 2019); there is no encoder. The test
    score is on the sentiment treebank.
  terms: >-
    The sentiment treebank states no licence, and the tweets are under Twitter's developer agreement, so take this model as
    for research. For commercial use there is sentiment-3. BERT and DistilBERT are under Apache 2.0.
  limits: >-
    It has no neutral label, so it calls a plain statement one or the other, with a score near 0.5. It misses irony and
    much that is only implied, and knows only English.
sentiment-3:
  storage: int8
  for fine-tuning: *small-data
  does: Labels an English text as negative, neutral or positive.
  data: >-
    People's labels for Reddit comments (GoEmotions; Demszky et al., 2020), restaurant reviews (CEBaB; Abraham et al.,
    2022) and three quarters of the dev split of DynaSent's first round (Potts et al., 2021), with Bing Liu's opinion
    lexicon and model-written sentences and emoji. The teacher is FacebookAI/roberta-base (Liu et al., 2019), fine-tuned
    on a part of those. It has labelled parts of the same, and sentences of film reviews (Pang and Lee, 2004), product
    reviews (Bing Liu), Tatoeba, MASC (Ide et al., 2008), BANKING77 (Casanueva et al., 2020), the Broad Twitter Corpus and
    WNUT 2017 (Derczynski et al., 2016 and 2017). Word vectors from the table of BERT base, uncased (Devlin et al., 2019);
    there is no encoder. The test score is on GoEmotions.
  terms: >-
    It has learned only from data whose terms allow commercial use. MASC allows it in its own terms, Tatoeba
    (tatoeba.org, by way of www.manythings.org/anki) is under CC BY 2.0, and the other corpora are under CC BY 4.0, so
    keep the credits above. RoBERTa is under the MIT licence, and BERT under Apache 2.0.
  limits: >-
    Neutral covers both a plain statement and a middling or mixed opinion. It calls much that is only implied neutral,
    misses irony, and knows only English.
ner:
  storage: int8
  for fine-tuning: {dropout: 0.4, word_dropout: 0.1}
  does: Finds people (PER), places (LOC), organisations (ORG) and other names (MISC) in English text, in any letter case.
  data: >-
    People's labels for Reuters news of 1996 (CoNLL-2003's train and three quarters of its dev; Tjong Kim Sang and De
    Meulder, 2003) and for tweets (the Broad Twitter Corpus and WNUT 2017; Derczynski et al., 2016 and 2017), and
    model-written sentences with present-day names. The teacher is FacebookAI/roberta-base (Liu et al., 2019), fine-tuned
    on a part of those. It has labelled web text, e-mail, chat, reviews and news from the English Web Treebank (Silveira
    et al., 2014), GoEmotions, CEBaB, Tatoeba and NLTK's corpora, and a program has varied their case and names. Word
    vectors from the table of BERT base (Devlin et al., 2019); there is no encoder. The test score is on CoNLL-2003.
  terms: >-
    Reuters' text and several of NLTK's corpora are supplied for research, so take this model as for research. It holds a
    list of the words, and none of the sentences. RoBERTa is under the MIT licence, and BERT under Apache 2.0.
  limits: >-
    In lower case it misses many names that it has not seen, and it often takes one type for another in a short post. It
    marks a handle such as @kim as a name. Products and titles are MISC, or missed. It marks no dates or sums.
speech:
  storage: float16
  does: Transcribes spelled letters, numbers, dates and a few commands, in American English.
  data: "CMU AN4 (Acero, 1993): 38 minutes from 67 speakers, with about a hundred different words."
  terms: AN4 is copyright Carnegie Mellon University, and free for any purpose under its BSD-style terms.
  limits: >-
    It does not know open speech: any other word comes out as letters and numbers. It heard only quiet rooms and close
    microphones, and mishears most synthetic voices. Fine-tune it for your own commands and voices.
speech-english:
  storage: float16
  does: Transcribes open English. On first use it fetches its frozen wav2vec2 encoder (380 MB).
  data: >-
    4.5 hours of audiobooks from Mini LibriSpeech (Panayotov et al., 2015), and 1.2 hours of Mandarin-speaking children
    and adults from speechocean762 (Zhang et al., 2021), with added noise, echo, telephone bandwidth and MP3
    compression. The language model also counts English sentences of Tatoeba and of GoEmotions (Demszky et al., 2020).
    The encoder is facebook/wav2vec2-base-960h (Baevski et al., 2020), and there is no teacher. The encoder has learned
    from the audiobooks in dev, so the dev score flatters it. The test score is on a tenth of LibriSpeech's test-clean.
  terms: >-
    LibriSpeech and GoEmotions are under CC BY 4.0, Tatoeba (tatoeba.org, by way of www.manythings.org/anki) is under
    CC BY 2.0, and speechocean762 is free for any use. The encoder is under Apache 2.0.
  limits: >-
    It is best on one adult who reads or speaks clearly. It makes many more errors on strong accents, children, names and
    noise, and has heard no conversation. It writes no capitals, punctuation or digits, and cannot stream.
translate:
  storage: float16
  does: Translates everyday German sentences to English.
  data: >-
    165,000 pairs of everyday sentences by Tatoeba's volunteers, and Multi30k (Elliott et al., 2016): 29,000 descriptions
    of photographs. Beside them are model-written phrases, sentences put together from model-written parts with made-up
    names and numbers, and single words that a program has matched in Tatoeba. There is no encoder or teacher. The test score is on Tatoeba.
  terms: >-
    Tatoeba (tatoeba.org, by way of www.manythings.org/anki) is under CC BY 2.0. Multi30k is for research and education,
    and not for commercial use, so take this model likewise.
  limits: >-
    It is best on short sentences of daily life. On news, official letters, technical words and long sentences it writes
    fluent text that is often wrong, and it copies German words that it does not know. With many names and numbers in one
    sentence, it may put one in the wrong place or lose it.
caption:
  storage: float16
  does: Describes a photograph in an English sentence. On first use it fetches its frozen ResNet-50 (100 MB).
  data: >-
    9,200 photographs of COCO (Lin et al., 2014; Chen et al., 2015) and the 6,000 training photographs of Flickr8k
    (Hodosh et al., 2013), with five captions each by crowd workers. The encoder is timm's resnet50.a1_in1k (Wightman et
    al., 2021), and there is no teacher. The test score is on Flickr8k.
  terms: >-
    COCO's captions are under CC BY 4.0, but many of its photographs are for non-commercial use, and Flickr8k states no
    licence. So take this model as for research. The ResNet is under Apache 2.0.
  limits: >-
    It knows everyday scenes of people, animals, food, rooms, streets and sport, and finds one in anything, even a chart or
    a screenshot. It guesses colours, numbers, ages and genders. It cannot read, and is no substitute for alternative text.
handwriting:
  storage: float16
  does: Writes text by hand, as pen strokes, in a named --style, in one copied from a sample, or in one chosen by --seed.
  data: >-
    UNIPEN Train-R01/V07 (Guyon et al., 1994): 11,587 words and 1,785 lines by 43 writers, and as many words again that
    a program has set from those words and from 5,062 single characters by 33 writers. Their texts include words of
    Tatoeba (tatoeba.org). There is no encoder or teacher.
  terms: >-
    The International Unipen Foundation grants its data for research, and forbids selling the strokes or fonts made from
    them. Take this model as for research.
  limits: >-
    It knows Latin letters, digits and common punctuation. Accents and signs such as @ and € are drawn on, and look
    alike in every hand. Capitals are printed, never joined, and a style may drift between printed and joined words.
segment:
  storage: int8
  does: Splits simplified Chinese into words.
  data: "UD Chinese GSDSimp (Google; Peng Qi and Koichi Yasuoka): 3,986 sentences of Wikipedia."
  terms: The treebank is under CC BY-SA 4.0.
  limits: >-
    It follows that treebank, which splits more finely than most. It is weaker on names, chat and traditional characters.
pos:
  storage: int8
  does: Gives each word of English text one of the 17 universal parts of speech.
  data: >-
    UD English Web Treebank (Silveira et al., 2014): 12,544 sentences of blogs, e-mail, reviews and answers. Word vectors
    from the table of BERT base, cased (Devlin et al., 2019).
  terms: The annotations are under CC BY-SA 4.0. BERT is under Apache 2.0.
  limits: It confuses proper and common nouns where capitals are missing, and tags a hyphenated compound as one word.
speech-stream:
  storage: float16
  does: Transcribes spelled letters, numbers, dates and a few commands as they are spoken, in American English.
  data: "CMU AN4 (Acero, 1993): 38 minutes from 67 speakers, with about a hundred different words."
  terms: AN4 is copyright Carnegie Mellon University, and free for any purpose under its BSD-style terms.
  limits: >-
    It has the limits of `speech`, and errs more, since it cannot wait for the end of a sentence. Fine-tune it for your
    own commands and voices.
poems:
  storage: int8
  does: Writes a Tang poem, from nothing or on from its first characters.
  data: 19,000 of the Complete Tang Poems, as digitised by the chinese-poetry project.
  terms: The poems are in the public domain, and that collection is under the MIT licence.
  limits: >-
    It knows traditional characters only, so write 風 and not 风. It has learned the lengths of lines better than their
    tones, rhymes and sense, and may end a poem with an editor's note.
