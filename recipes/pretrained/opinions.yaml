# Model-written and model-labelled texts for the shipped sentiment models. opinions.py puts them together.
sentences:
  negative: |
    The package arrived two weeks late and the box was crushed.
    Still waiting for my refund.
    It stopped working after three days.
    I was on hold for an hour and then they hung up.
    Nobody ever got back to me.
    The app crashes every time I open it.
    Since the update I can't even log in.
    They charged me twice.
    The battery barely lasts until lunch.
    It looks nothing like the photos.
    The zipper broke the first time I wore it.
    Half of the screws were missing.
    I had to send it back.
    Save your money.
    Never again.
    One star.
    1/5
    2 out of 10.
    Would not recommend.
    I won't be ordering from them again.
    We will be taking our business elsewhere.
    I expected more for the price.
    I wanted to like it, but I just couldn't.
    It started well and then fell apart.
    Nice design, shame it doesn't work.
    There was a hair in my soup.
    We waited forty minutes for a table we had booked.
    Our server disappeared after taking the order.
    The fries were cold and the burger was raw in the middle.
    They forgot our drinks and still put them on the bill.
    The room smelled of smoke and the sheets were stained.
    We could hear everything through the walls.
    There was no hot water for two days.
    My flight was cancelled and they lost my bag.
    The driver never showed up.
    The mechanic quoted one price and charged double.
    I left with the same problem I came in with.
    The receptionist rolled her eyes at me.
    She cut off far more than I asked for.
    The manager couldn't have cared less.
    The landlord still hasn't fixed the heating.
    The instructions make no sense.
    I fell asleep halfway through.
    I gave up after two chapters.
    That's two hours of my life I won't get back.
    The lectures were just someone reading slides.
    Too many ads.
    Please cancel my subscription, this is useless to me.
    This is the third time I have had to write about this.
    I have asked repeatedly and nothing has been done.
    Unfortunately we missed the deadline and lost the client.
    Sales fell sharply and the company warned of more losses.
    I didn't get the job.
    My dog died this morning.
    Stuck in traffic again, ugh
    so sick of this weather
    feeling awful today
    my phone just died and i lost everything
    can this week be over already
    i miss you so much it hurts
    why does this always happen to me
    this is trash
    kinda mid tbh
    that was so cringe
    what a joke smh
    huge L
    fml
    ugh
    meh
    yikes
    Great, another delay.
    Thanks for nothing.
    Oh wonderful, it broke again.
    Just what I needed, a flat tyre.
    Good luck getting anyone to answer the phone.
    I've had better.
    It could have been so much better.
    It is far from perfect.
    I can't say I enjoyed it.
    Not worth it.
    Not my cup of tea.
    It leaves a lot to be desired.
  neutral: |
    The parcel was delivered on Thursday.
    My order came in two boxes.
    The shipment left the warehouse this morning.
    Your order number is 48213.
    I ordered the blue one in a medium.
    I bought this for my daughter last month.
    It comes with a charger and a manual.
    The case is made of plastic.
    It takes two AA batteries.
    The phone has a six inch screen.
    I installed the update yesterday.
    How do I change my password?
    Where can I find my invoice?
    Do you ship to Canada?
    What time do you open on Sundays?
    Is there parking nearby?
    I would like to update my address.
    Can I pay by card?
    Please see the attached file.
    The meeting has been moved to 3 pm.
    I will send the report tomorrow.
    Let me know which date works.
    She is out of the office until Wednesday.
    We have a call with the supplier next week.
    The office is on the second floor.
    The store closes at nine.
    The train leaves from platform four.
    Our flight landed at noon.
    We stayed for three nights in June.
    The hotel is about a mile from the station.
    Check-in starts at two.
    Breakfast is served in the lobby.
    We came here for lunch on a Friday.
    I had the chicken and my husband had the fish.
    They serve pizza, pasta and salads.
    You order at the counter and take a number.
    We were a party of six.
    I made an appointment for an oil change.
    The technician came at ten.
    I called to ask about their prices.
    This was my second visit.
    The film is two hours long.
    The book was published in 2015.
    The story is set in a small town.
    The course has twelve lessons.
    The company will report its results on Tuesday.
    The council meets once a month.
    Water boils at 100 degrees.
    It is going to be cloudy tomorrow.
    I have two brothers.
    heading to the store, back in ten
    just got home
    on the bus rn
    anyone know when the game starts
    watching tv
    what are you doing later
    ok
    hello
    It was okay.
    It's fine, nothing special.
    About average.
    Neither good nor bad.
    Some parts were good and some were not.
    It has its pros and cons.
    Three stars.
    3/5
    5 out of 10.
    I have no strong feelings either way.
    I haven't tried it yet.
    Too early to say.
  positive: |
    The package came a day early and was packed with care.
    They refunded me straight away, no questions asked.
    Still going strong after three years.
    Someone picked up on the first ring and sorted it out.
    The update fixed everything.
    It has never crashed once.
    Setup took two minutes and it just works.
    The battery easily lasts two days.
    It looks even better than in the photos.
    Fits like a glove.
    Does exactly what it says.
    I've already ordered a second one.
    Worth every penny.
    Five stars.
    5/5
    10/10
    9 out of 10.
    Would buy again.
    We will be back.
    I have told all my friends about this place.
    You have a customer for life.
    I was sceptical, but it won me over.
    A bit pricey, but you get so much for it.
    It starts slowly and then becomes impossible to put down.
    We were seated right away.
    Our glasses were never empty.
    The steak melted in my mouth.
    The cheesecake is to die for.
    They threw in a free dessert for her birthday.
    The room was spotless and the bed was heaven.
    I slept like a baby.
    They upgraded us to a suite.
    The crew went above and beyond.
    The mechanic fixed it in an hour and charged less than the quote.
    I walked out with no pain for the first time in years.
    She listened and took the time to explain everything.
    They squeezed me in at the last minute.
    The owner remembered our names.
    My kids ask for it every day.
    It has saved me hours every week.
    I don't know how I managed without it.
    I was hooked from the first page.
    I didn't want it to end.
    I laughed until I cried.
    I learned more in a week than in a whole year.
    Thanks so much for the quick reply.
    Well done everyone, we hit the target.
    The client signed and they are thrilled.
    Profits rose sharply and beat every forecast.
    I got the job!
    We're having a baby!
    finally on holiday, woohoo
    best day ever
    cant wait for the weekend
    feeling so much better today
    u made my day
    this song slaps
    that fit is fire
    obsessed with this
    she killed it
    absolute banger
    he's the goat
    huge W
    yay
    lets gooo
    No complaints.
    No problems at all.
    Not bad at all.
    It did not disappoint.
    It never fails to make me smile.
    I couldn't be happier.
    I can't recommend it enough.
    It couldn't have gone better.
    You can't go wrong with this one.
    What's not to like?
    I don't regret it for a second.
# Entries of the lists below are parted by commas.
things: >-
  the food, the service, the room, the hotel, the staff, the app, the update, the delivery, the quality, the battery,
  the screen, the sound, the film, the book, the show, the game, the album, the course, the teacher, the doctor, the flight,
  the coffee, the pizza, the support team, the website, the camera, the meeting, the trip, the ending, the packaging,
  this product, this place, this phone, this laptop, my order, my stay, our waiter, the haircut, the concert, the new design
qualities:
  negative: >-
    bad, terrible, awful, horrible, disappointing, poor, useless, boring, annoying, dreadful, rubbish, unpleasant, a mess,
    a disaster, a waste of time, a letdown, a nightmare, mediocre, frustrating, overrated, underwhelming, unacceptable
  positive: >-
    good, great, excellent, amazing, wonderful, fantastic, lovely, perfect, impressive, enjoyable, helpful, brilliant, nice,
    awesome, superb, pleasant, a joy, a delight, worth it, top notch, outstanding, reliable
# {thing} is one of the things, and {good} and {bad} are qualities.
patterns:
  negative: |
    {thing} was {bad}
    {thing} is really {bad}
    {thing} was not {good}
    {thing} isn't {good} at all
    {thing} wasn't exactly {good}
    {thing} is never {good}
    {thing} is far from {good}
    {thing} was anything but {good}
    I don't think {thing} is {good}
    I wouldn't call {thing} {good}
    {thing} used to be {good}, but not any more
    I was told {thing} would be {good}, but it was {bad}
    I wish {thing} had been {good}
    I don't like {thing}
    I didn't enjoy {thing}
    I can't stand {thing}
    I'm not happy with {thing}
  neutral: |
    {thing} was okay
    {thing} is about average
    {thing} was neither {good} nor {bad}
    {thing} was {good} but {thing} was {bad}
    does anyone know if {thing} is {good}?
    I have a question about {thing}
    we talked about {thing} on Tuesday
  positive: |
    {thing} was {good}
    {thing} is really {good}
    {thing} is always {good}
    {thing} wasn't bad at all
    {thing} is never {bad}
    {thing} was nothing short of {good}
    {thing} is not just {good}, it is {good}
    {thing} used to be {bad}, but now it is {good}
    I expected {thing} to be {bad}, but it was {good}
    I have no complaints about {thing}
    I never had a problem with {thing}
    I really like {thing}
    I can't get enough of {thing}
    I'm so happy with {thing}
emoji:
  negative: >-
    😡, 😠, 🤬, 😤, 😞, 😔, 😟, 😕, 🙁, ☹️, ☹, 😣, 😖, 😫, 😩, 😢, 😭, 😥, 😰, 😨, 😓, 😒, 🙄, 😑, 🤢, 🤮, 🤕, 😾, 😿, 👿, 💔, 👎, 👎🏻,
    👎🏽, 🖕, 💩, 🤦, 🤦‍♂️, 🤦‍♀️, 🤡, 🥱, 🗑️, ❌, :(, :-(, :'(, :((, >:(, </3, -_-
  neutral: "📦, 📅, 📞, 📍, 📎, 📷, 🚗, 🚆, ✈️, 🏠, 💻, 📱, ⏰, ➡️, 👉, 👇, 👀, 🤔, 🤷, 😐, ☕, 🍕, ⚽, 🎵"
  positive: >-
    😍, 🥰, 😀, 😃, 😄, 😁, 😆, 😊, ☺️, ☺, 🙂, 😇, 😘, 😋, 😎, 🤩, 🥳, 🤗, 😂, 🤣, 😻, 😌, ❤️, ❤, ♥, ♥️, 🧡, 💛, 💚, 💙, 💜, 💕, 💖, 💗, 💞,
    🫶, 👍, 👍🏻, 👍🏼, 👍🏽, 👍🏾, 👍🏿, 👌, 👏, 🙌, 🙏, 💪, 🎉, 🎊, ✨, 🌟, 🔥, 💯, 🏆, :), :-), :D, :)), ;), <3, ^_^
