import jetsnake

with jetsnake.connect() as jet:
    words = jet.items("to be or not to be", "that is the question").flat_map(str.split)
    long_words = words.filter(lambda word: len(word) > 3).map(lambda word: (word, len(word)), parallelism=2)
    future = words.count_async()
    print(long_words.collect(), "of", future.result(), "words")
