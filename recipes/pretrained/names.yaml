# Model-written names and sentences for the shipped ner model. entities.py fills each {SLOT} with a name of its kind.
# Entries of a list of names are parted by commas.
names:
  FIRST: >-
    John, Sarah, Mike, Emma, Olivia, Liam, Noah, Ava, Mia, Ethan, Lucas, Sophia, Aiden, Chloe, Zoe, Jake, Josh, Matt, Chris,
    Dave, Dan, Tom, Ben, Sam, Alex, Kate, Jen, Jess, Becky, Steph, Nick, Greg, Jeff, Steve, Tim, Pete, Andy, Rob, Phil, Liz,
    Meg, Beth, Abby, Maddie, Ellie, Katie, Lauren, Hannah, Rachel, Megan, Amy, Laura, Lisa, Karen, Susan, Linda, Mary, Anna,
    Priya, Raj, Rahul, Amit, Ananya, Deepak, Neha, Arjun, Sanjay, Pooja, Vikram, Aditi, Rohan, Kavya, Wei, Ming, Jing, Xin,
    Mei, Yan, Hao, Yuki, Hiroshi, Kenji, Sakura, Haruto, Minjun, Jisoo, Seojun, Linh, Minh, Ahmed, Mohammed, Fatima, Aisha,
    Omar, Hassan, Layla, Yusuf, Zainab, Tariq, Leila, Reza, Mehmet, Elif, Carlos, Maria, José, Sofía, Diego, Camila, Mateo,
    Lucía, Javier, Alejandro, João, Thiago, Giulia, Marco, Luca, Francesca, Pierre, Amélie, François, Camille, Lars, Ingrid,
    Jürgen, Lena, Jonas, Sven, Freya, Olga, Dmitri, Ivan, Natasha, Kasia, Piotr, Oksana, Chidi, Ngozi, Kwame, Amara, Tunde,
    Thabo, Zanele, Kofi, Imani, Jamal, DeShawn, Keisha, Tyrone, Siobhan, Niamh, Aoife, Declan, Callum, Rhys, Isla, Finn,
    Harper, Mason, Logan, Riley, Tyler, Brandon, Kyle, Kayla, Brittany, Caleb, Dylan, Nora, Theo, Leo, Maya, Nina, Ravi,
    Mark, Bill, Will, Grace, Rose, Jack, Frank, Lily, Holly, Ruby, Max, Sue, Pat, Jordan, Taylor, Morgan, Charlotte
  LAST: >-
    Smith, Johnson, Williams, Brown, Jones, Miller, Davis, Wilson, Anderson, Thomas, Moore, Martin, Thompson, White, Harris,
    Clark, Lewis, Walker, Hall, Young, King, Wright, Green, Baker, Adams, Nelson, Carter, Mitchell, Turner, Parker, Collins,
    Garcia, Rodriguez, Martinez, Hernandez, Lopez, González, Pérez, Sanchez, Ramirez, Silva, Santos, Oliveira, Patel, Sharma,
    Singh, Kumar, Gupta, Reddy, Iyer, Chatterjee, Khan, Ali, Hussain, Rahman, Haddad, Al-Farsi, Yilmaz, Chen, Wang, Li, Zhang,
    Liu, Wu, Huang, Kim, Park, Choi, Lee, Nguyen, Tran, Tanaka, Sato, Suzuki, Yamamoto, Müller, Schmidt, Fischer, Weber,
    Dubois, Lefebvre, Rossi, Bianchi, Kowalski, Novak, Ivanov, Petrova, Shevchenko, Johansson, Nielsen, van der Berg,
    de Vries, O'Brien, O'Connor, McDonald, MacLeod, Murphy, Okafor, Adeyemi, Mensah, Dlamini, Mwangi, Cohen, Levy, Goldberg
  FAMOUS: >-
    Elon Musk, Taylor Swift, Beyoncé, Rihanna, Billie Eilish, Dua Lipa, Ariana Grande, Harry Styles, Ed Sheeran, Adele, Drake,
    Kendrick Lamar, Bad Bunny, Olivia Rodrigo, Sabrina Carpenter, Lady Gaga, Kanye West, Zendaya, Timothée Chalamet,
    Margot Robbie, Ryan Gosling, Pedro Pascal, Keanu Reeves, Tom Holland, Greta Gerwig, Christopher Nolan, Kim Kardashian,
    Joe Biden, Biden, Donald Trump, Trump, Kamala Harris, Barack Obama, Obama, JD Vance, Bernie Sanders, Keir Starmer,
    Rishi Sunak, Boris Johnson, Emmanuel Macron, Macron, Olaf Scholz, Angela Merkel, Friedrich Merz, Giorgia Meloni,
    Ursula von der Leyen, Volodymyr Zelensky, Zelensky, Vladimir Putin, Putin, Xi Jinping, Narendra Modi, Modi,
    Justin Trudeau, Mark Carney, Lula, Javier Milei, Jacinda Ardern, Greta Thunberg, Malala Yousafzai, Sam Altman,
    Mark Zuckerberg, Zuckerberg, Jeff Bezos, Bezos, Tim Cook, Satya Nadella, Sundar Pichai, Jensen Huang, Bill Gates,
    Warren Buffett, Jerome Powell, Lionel Messi, Messi, Cristiano Ronaldo, Ronaldo, Kylian Mbappé, Mbappé, Erling Haaland,
    Mo Salah, Jude Bellingham, LeBron James, LeBron, Steph Curry, Caitlin Clark, Patrick Mahomes, Shohei Ohtani,
    Simone Biles, Serena Williams, Novak Djokovic, Carlos Alcaraz, Coco Gauff, Lewis Hamilton, Max Verstappen, Virat Kohli,
    MrBeast, Joe Rogan, Oprah, Gordon Ramsay, Sally Rooney, Chimamanda Ngozi Adichie, Haruki Murakami
  ORG: >-
    TikTok, ByteDance, Google, Alphabet, Apple, Microsoft, Amazon, Meta, Facebook, Instagram, WhatsApp, YouTube, Twitter,
    LinkedIn, Snapchat, Pinterest, Reddit, Discord, Twitch, Telegram, Netflix, Spotify, Disney, Hulu, HBO, Uber, Lyft, Airbnb,
    DoorDash, Deliveroo, Instacart, Tesla, SpaceX, Rivian, BYD, Waymo, OpenAI, DeepMind, Mistral, Hugging Face, Nvidia, AMD,
    Intel, Qualcomm, TSMC, Samsung, Huawei, Xiaomi, Sony, Nintendo, Lenovo, Dell, HP, IBM, Oracle, Salesforce, Adobe, SAP,
    Cisco, Zoom, Slack, Dropbox, GitHub, Atlassian, Shopify, Stripe, PayPal, Venmo, Klarna, Revolut, Monzo, Coinbase, Binance,
    Robinhood, Visa, Mastercard, Palantir, Databricks, Cloudflare, Figma, Canva, Duolingo, eBay, Etsy, Alibaba, Tencent,
    Shein, Temu, Walmart, Costco, Target, Tesco, Aldi, Lidl, IKEA, Home Depot, Best Buy, Whole Foods, Trader Joe's, Zara, H&M,
    Uniqlo, Nike, Adidas, Lululemon, Starbucks, McDonald's, Chipotle, KFC, Coca-Cola, Pepsi, Nestlé, Unilever, Pfizer,
    Moderna, AstraZeneca, Novo Nordisk, Toyota, Honda, Ford, BMW, Volkswagen, Hyundai, Boeing, Airbus, Delta, Ryanair,
    easyJet, Lufthansa, Emirates, British Airways, United Airlines, Amtrak, FedEx, UPS, DHL, Royal Mail, Verizon, AT&T,
    T-Mobile, Comcast, Vodafone, Goldman Sachs, JPMorgan, Chase, Wells Fargo, Bank of America, HSBC, Barclays, BlackRock,
    Deloitte, KPMG, PwC, McKinsey, Accenture, Infosys, Siemens, Shell, ExxonMobil, Marriott, Hilton, Expedia, Yelp, BBC, CNN,
    Fox News, Bloomberg, New York Times, Al Jazeera, NASA, NATO, FBI, IRS, CDC, FDA, NHS, UNICEF, UN, EU, FIFA, NBA, NFL,
    Red Cross, Greenpeace, Oxfam, World Health Organization, European Commission, Federal Reserve, Supreme Court, Harvard,
    Stanford, MIT, UCLA, Yale, Oxford University, University of Toronto, Imperial College, Arsenal, Real Madrid, Man City,
    Inter Miami, Lakers, Yankees, Chiefs, BTS, Coldplay, Blackpink
  FIRM: >-
    Acme, Northwind, Brightside, Bluewave, Redwood, Summit, Apex, Pinnacle, Horizon, Evergreen, Silverline, Oakridge, Nimbus,
    Vertex, Keystone, Lakeview, Ironclad, Quantix, Zenith, Meridian, Novara, Altura, Greenleaf, Harborview, Westbrook, Lumina
  FIRM_END: >-
    Inc., Corp., Corp, Ltd, Ltd., LLC, GmbH, Group, Labs, Technologies, Systems, Solutions, Partners, Capital, Logistics,
    Consulting, Bank, Insurance, Health, Media, Energy, Software, & Sons, Foundation, University, High School
  LOC: >-
    London, Paris, Berlin, Madrid, Barcelona, Lisbon, Rome, Milan, Amsterdam, Brussels, Dublin, Edinburgh, Manchester, Leeds,
    Bristol, Munich, Zurich, Vienna, Prague, Warsaw, Kraków, Budapest, Athens, Istanbul, Kyiv, Moscow, Stockholm, Oslo,
    Copenhagen, Helsinki, Reykjavik, New York, NYC, New York City, Brooklyn, Manhattan, Queens, Boston, Chicago, Seattle,
    Portland, San Francisco, SF, LA, Los Angeles, San Diego, San Jose, Las Vegas, Vegas, Denver, Austin, Dallas, Houston,
    Miami, Orlando, Atlanta, Nashville, New Orleans, Philly, Detroit, Phoenix, Salt Lake City, Toronto, Vancouver, Montreal,
    Mexico City, Cancún, Bogotá, Lima, São Paulo, Rio, Buenos Aires, Tokyo, Osaka, Kyoto, Seoul, Beijing, Shanghai, Shenzhen,
    Wuhan, Hong Kong, Taipei, Singapore, Bangkok, Hanoi, Jakarta, Bali, Manila, Kuala Lumpur, Mumbai, Delhi, Bengaluru,
    Chennai, Hyderabad, Karachi, Dhaka, Dubai, Abu Dhabi, Doha, Riyadh, Tel Aviv, Gaza, Cairo, Marrakech, Lagos, Accra,
    Nairobi, Cape Town, Sydney, Melbourne, Brisbane, Auckland, California, Texas, Florida, Ohio, Colorado, Hawaii, Alaska,
    New Jersey, North Carolina, Ontario, Scotland, Wales, Cornwall, Bavaria, Tuscany, Kerala, Silicon Valley, Central Park,
    Times Square, Heathrow, Gatwick, Lake Tahoe, Yosemite, Mount Fuji, Canada, Mexico, Brazil, France, Germany, Spain, Italy,
    Portugal, Greece, Poland, Ukraine, Russia, India, China, Japan, South Korea, Vietnam, Thailand, Australia, New Zealand,
    Nigeria, Kenya, Egypt, Morocco, South Africa, Ireland, Norway, Iceland, Costa Rica, Europe, Asia, Africa, America, UK, USA
  MISC: >-
    iPhone, iPad, MacBook, AirPods, Android, Windows 11, Linux, ChatGPT, Photoshop, Excel, PowerPoint, PlayStation, Xbox,
    Kindle, Minecraft, Fortnite, Bitcoin, Harry Potter, Star Wars, Game of Thrones, Stranger Things, Squid Game
  PEOPLE: >-
    American, British, French, German, Italian, Spanish, Mexican, Indian, Chinese, Japanese, Korean, Thai, Greek, Turkish,
    Brazilian, Canadian, Irish, Dutch, Polish, Ukrainian, Nigerian, Vietnamese, Swedish, Australian
# Each of these may stand before a sentence, or after one.
openings: |
  Hi {NAME},
  Hi {NAME}
  Hi {NAME}!
  Hey {NAME},
  Hey {NAME}
  Hello {NAME},
  Dear {NAME},
  Dear {PER},
  Dear Mr. {LAST},
  Dear Ms {LAST},
  Dear Dr. {LAST},
  Good morning {NAME},
  Morning {NAME}.
  Thanks {NAME},
  Thanks {NAME}!
  Sorry {NAME},
  Yo {NAME}
  Ok {NAME}
  Congrats {NAME}!
  Happy Birthday {NAME}!
  Welcome {NAME}!
  Hi {NAME} and {NAME},
  {NAME},
  {NAME}:
  Hi,
  Hi all,
  Hi Team,
  Hi Mom,
  Hey guys
  Hello there,
  Dear Customer,
  Dear Sir or Madam,
  Good Morning Everyone,
  FYI
  Btw
  OMG
  Lol
  Update:
  URGENT:
  Re:
closings: |
  Thanks, {NAME}
  Thanks {NAME}
  Best, {NAME}
  Cheers {NAME}
  Love, {NAME}
  Best regards, {PER}
  Kind Regards {PER}
  Sincerely, {PER}, Head of Sales, {ORG}
  {PER} | Senior Engineer | {ORG}
  - {NAME}
  Thanks!
  Best Regards
  Many Thanks
  lol
  haha
  thx
  😂
  🙏
  ❤️
  :)
sentences: |
  Can you call me?
  Could you send me the report by Friday?
  How are you doing today?
  Let me know if Tuesday works for you.
  Please find the invoice attached.
  I hope this email finds you well.
  See you at 5 pm.
  Are we still on for lunch tomorrow?
  The Q3 numbers are in the PDF.
  Our CEO wants the Marketing team to join the Monday meeting.
  Please Reset Your Password Before March 3
  Will you mark the bill as paid?
  I may need to hire a van in May.
  The apple pie was nice and the turkey was dry.
  We missed our target, so the team has no slack.
  Zoom in on the chart and check the delta.
  My visa expires in June.
  She gave me a rose and a china cup.
  Do you need it ASAP or is EOD fine?
  HR and IT are both looking into it.
  Your order #48213 has shipped.
  Can you ask {NAME} to call me back?
  Tell {NAME} I'll be late.
  Ask {NAME} about the budget.
  Call {NAME} when you land in {LOC}.
  Email {PER} at {ORG} about the contract.
  Meet {PER}, our new designer from {LOC}.
  Remind {NAME} to book the flights to {LOC}.
  Did {NAME} say anything about the {ORG} deal?
  Is {NAME} coming tonight?
  Has {NAME} heard back from {ORG} yet?
  Where's {NAME}?
  {NAME} and {NAME} are getting married in {LOC} next summer.
  {NAME} just got a job at {ORG}!
  {NAME} said the {ORG} interview went well.
  {NAME} is out sick today, so {NAME} will run the meeting.
  {NAME}'s flight from {LOC} got delayed again.
  {NAME} told me you moved to {LOC}.
  Me and {NAME} are gonna grab food, wanna come?
  I'm meeting {NAME} in {LOC} on Saturday.
  I'm at {NAME}'s place.
  I've cc'd {PER} from {ORG}, who can help.
  I spoke with {PER} yesterday and she approved it.
  Looping in {NAME} for visibility.
  Just ran into {NAME} at the gym.
  Going to {LOC} with {NAME} next week.
  My name is {PER} and I live in {LOC}.
  This is {NAME} from {ORG} returning your call.
  My sister {NAME} works for {ORG} in {LOC}.
  Our waiter, {NAME}, was wonderful.
  Dr. {LAST} will see you on Thursday.
  Mrs. {LAST} teaches at {ORG}.
  Professor {PER} of {ORG} led the study.
  Please contact {PER} or {PER} with any questions.
  Attendees: {PER}, {PER}, {NAME} and {NAME}
  From: {PER}
  Ship to {PER}, {LOC}, {LOC}.
  The customer, {PER}, called about a refund from {ORG}.
  {PER} has joined {ORG} as Chief Financial Officer.
  {PER} left {ORG} to start a company in {LOC}.
  {PER} ({ORG}) will speak at the conference in {LOC}.
  {PER} signed the lease on 4 January 2024.
  {FAMOUS} is coming to {LOC} in August!
  {FAMOUS} met {FAMOUS} in {LOC} on Wednesday.
  {FAMOUS} just posted about it on {ORG}.
  {FAMOUS} criticised {ORG} in an interview.
  Did you see what {FAMOUS} said?
  I can't stop listening to {FAMOUS}.
  Honestly {FAMOUS} is so overrated.
  Why is everyone talking about {FAMOUS} and {ORG}?
  {ORG} is down again.
  {ORG} just laid off 2,000 people.
  {ORG} announced a partnership with {ORG}.
  {ORG} is opening an office in {LOC}.
  {ORG} shares fell 4% after the earnings call.
  {ORG} may be banned in {LOC}.
  {ORG} charged me twice and won't refund it.
  {ORG}'s new policy starts on Monday.
  {ORG}, {ORG} and {ORG} all declined to comment.
  I saw it on {ORG} last night.
  I spend way too much time on {ORG}.
  I ordered it from {ORG} and it never came.
  I used to work at {ORG}.
  I switched from {ORG} to {ORG} last year.
  We have a call with {ORG} at noon.
  The video went viral on {ORG}.
  Follow us on {ORG} and {ORG}.
  Does anyone know if {ORG} ships to {LOC}?
  Regulators in {LOC} fined {ORG} $50 million.
  She studied at {ORG} before moving to {LOC}.
  Invoice 1042 from {ORG} is overdue.
  Just landed in {LOC}.
  Greetings from {LOC}!
  Anyone know a good dentist in {LOC}?
  What's the weather like in {LOC} in April?
  How long is the drive from {LOC} to {LOC}?
  {LOC} is so expensive now.
  {LOC} was amazing, you have to go.
  Flying {LOC} to {LOC} on Sunday.
  Visit {LOC} this spring.
  The {LOC} office is closed tomorrow.
  We're moving back to {LOC} after ten years in {LOC}.
  Best {PEOPLE} food in {LOC}, hands down.
  My {PEOPLE} friend {NAME} grew up in {LOC}.
  The {PEOPLE} government is in talks with {ORG}.
  {NAME} is obsessed with {MISC}.
  Has anyone tried {MISC} yet?
  What do you think of {MISC}?
