<?xml version="1.0" ?>
<!-- Model-written sample for mcscript-kit. It holds no MCScript text. -->
<data>
  <instance id="0" scenario="baking a cake">
    <text>Three bananas had gone brown in the fruit bowl, so my grandson Leo and I turned them into a cake. Leo stood on a stool and mashed them with a fork. I weighed the flour and melted the butter in the microwave. We stirred everything together with a handful of raisins and scraped it into a loaf tin. Then we started a jigsaw puzzle, and I forgot to set the timer. A smell of burning sent me running to the kitchen. Luckily only the edges were black, and I trimmed them off. We ate thick slices with warm custard after supper.</text>
    <questions>
      <question id="0" text="Who mashed the bananas?" type="text">
        <answer correct="True" id="0" text="Leo"/>
        <answer correct="False" id="1" text="The narrator"/>
      </question>
      <question id="1" text="What did they forget to do?" type="text">
        <answer correct="True" id="0" text="Set the timer"/>
        <answer correct="False" id="1" text="Add the sugar"/>
      </question>
      <question id="2" text="Where was the butter melted?" type="text">
        <answer correct="False" id="0" text="In a frying pan"/>
        <answer correct="True" id="1" text="In the microwave"/>
      </question>
      <question id="3" text="Why did Leo need a stool?" type="commonsense">
        <answer correct="False" id="0" text="To keep his feet dry"/>
        <answer correct="True" id="1" text="To reach the counter"/>
      </question>
      <question id="4" text="What did they eat the cake with?" type="text">
        <answer correct="False" id="0" text="Ice cream"/>
        <answer correct="True" id="1" text="Warm custard"/>
      </question>
      <question id="5" text="Did part of the cake burn?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="6" text="What did they do while the cake baked?" type="text">
        <answer correct="True" id="0" text="A jigsaw puzzle"/>
        <answer correct="False" id="1" text="The washing up"/>
      </question>
    </questions>
  </instance>
  <instance id="1" scenario="planting seeds">
    <text>In early April I decided to grow tomatoes from seed. I bought a packet at the garden centre and filled some empty yoghurt pots with compost. Using a pencil, I made a shallow hole in each pot and dropped in two seeds. I covered them lightly and wet the surface with a spray bottle. The pots went on the kitchen windowsill, because that is the sunniest place in the house. I checked them every morning before work. After nine days the first green shoots appeared. There were far more than I needed, so I gave half of the seedlings to my neighbour.</text>
    <questions>
      <question id="0" text="How did they make the holes?" type="text">
        <answer correct="False" id="0" text="With their thumb"/>
        <answer correct="True" id="1" text="With a pencil"/>
      </question>
      <question id="1" text="When did the first shoots appear?" type="text">
        <answer correct="True" id="0" text="After nine days"/>
        <answer correct="False" id="1" text="After six weeks"/>
      </question>
      <question id="2" text="What did they plant the seeds in?" type="text">
        <answer correct="True" id="0" text="Yoghurt pots"/>
        <answer correct="False" id="1" text="Egg boxes"/>
      </question>
      <question id="3" text="Did they keep all the seedlings?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="4" text="What did they grow?" type="text">
        <answer correct="True" id="0" text="Tomatoes"/>
        <answer correct="False" id="1" text="Cucumbers"/>
      </question>
      <question id="5" text="Who got some of the seedlings?" type="text">
        <answer correct="True" id="0" text="Their neighbour"/>
        <answer correct="False" id="1" text="Their boss"/>
      </question>
      <question id="6" text="What would happen if the pots were never watered?" type="commonsense">
        <answer correct="False" id="0" text="The fruit would ripen sooner"/>
        <answer correct="True" id="1" text="The plants would die"/>
      </question>
    </questions>
  </instance>
  <instance id="2" scenario="posting a parcel">
    <text>The walking boots that Daniel ordered turned out to be too tight, so he decided to send them back. He found the returns form at the bottom of the box and ticked the line asking for a larger size. The company had included a prepaid label, which he stuck over his own address. The post office was shut for the day, but the chemist on his street also accepts parcels. He carried the box there under his arm. The cashier scanned the barcode and gave him a receipt, which he kept in his wallet. The new pair came on Monday, in time for his trip to the mountains.</text>
    <questions>
      <question id="0" text="Why did he keep the receipt?" type="commonsense">
        <answer correct="False" id="0" text="To use as a shoelace"/>
        <answer correct="True" id="1" text="As proof of posting"/>
      </question>
      <question id="1" text="Where did he hand in the parcel?" type="text">
        <answer correct="False" id="0" text="At the post office"/>
        <answer correct="True" id="1" text="At the chemist"/>
      </question>
      <question id="2" text="When did the new pair come?" type="text">
        <answer correct="True" id="0" text="On Monday"/>
        <answer correct="False" id="1" text="On Thursday"/>
      </question>
      <question id="3" text="Did he have to buy stamps?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="4" text="Where was the returns form?" type="text">
        <answer correct="True" id="0" text="At the bottom of the box"/>
        <answer correct="False" id="1" text="On the shop's website"/>
      </question>
      <question id="5" text="Why did Daniel return the boots?" type="text">
        <answer correct="False" id="0" text="They were the wrong colour"/>
        <answer correct="True" id="1" text="They were too tight"/>
      </question>
      <question id="6" text="Where did he keep the receipt?" type="text">
        <answer correct="False" id="0" text="In a drawer"/>
        <answer correct="True" id="1" text="In his wallet"/>
      </question>
    </questions>
  </instance>
  <instance id="3" scenario="taking the bus">
    <text>After a night shift at the factory, I caught the first bus home. I tapped my travel card on the reader and climbed to the top deck, which was completely empty. The heater was on, and I leaned against the window with my scarf as a pillow. I meant to get off at Mill Lane, but I fell asleep. The driver woke me at the end of the line, beside the harbour. She was kind about it and let me ride back for free. This time I stayed downstairs and chewed gum to keep awake. I finally got into bed at eight.</text>
    <questions>
      <question id="0" text="What did they use as a pillow?" type="text">
        <answer correct="True" id="0" text="A scarf"/>
        <answer correct="False" id="1" text="A folded jacket"/>
      </question>
      <question id="1" text="Where does the line end?" type="text">
        <answer correct="False" id="0" text="At Mill Lane"/>
        <answer correct="True" id="1" text="Beside the harbour"/>
      </question>
      <question id="2" text="Did they ride back for free?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="3" text="How did they keep awake on the way back?" type="text">
        <answer correct="True" id="0" text="By chewing gum"/>
        <answer correct="False" id="1" text="By drinking coffee"/>
      </question>
      <question id="4" text="How did they feel after their shift?" type="commonsense">
        <answer correct="False" id="0" text="Full of energy"/>
        <answer correct="True" id="1" text="Tired"/>
      </question>
      <question id="5" text="Where do they work?" type="text">
        <answer correct="False" id="0" text="At a hotel"/>
        <answer correct="True" id="1" text="At a factory"/>
      </question>
      <question id="6" text="Why did they miss their stop?" type="text">
        <answer correct="True" id="0" text="They fell asleep"/>
        <answer correct="False" id="1" text="They were reading a book"/>
      </question>
    </questions>
  </instance>
  <instance id="4" scenario="making tea">
    <text>My aunt Rosa visits every Sunday, and she will only drink tea made in a pot. This week I got out the china teapot that my grandmother left me and warmed it with a splash of hot water. I measured three spoonfuls of black tea leaves into it and topped it up from the kettle. To keep the pot warm, I covered it with a knitted cosy. I set two cups, a jug of milk and a plate of ginger biscuits on a tray. We sat in the garden, where I poured through a strainer. Rosa liked it so much that she asked for a second cup.</text>
    <questions>
      <question id="0" text="What did the strainer catch?" type="commonsense">
        <answer correct="True" id="0" text="Leaves"/>
        <answer correct="False" id="1" text="Milk"/>
      </question>
      <question id="1" text="Who came for tea?" type="text">
        <answer correct="True" id="0" text="Aunt Rosa"/>
        <answer correct="False" id="1" text="Their grandmother"/>
      </question>
      <question id="2" text="Did they use tea bags?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="3" text="What was served with the tea?" type="text">
        <answer correct="False" id="0" text="Cheese sandwiches"/>
        <answer correct="True" id="1" text="Ginger biscuits"/>
      </question>
      <question id="4" text="How did they keep the pot warm?" type="text">
        <answer correct="False" id="0" text="By leaving it on the stove"/>
        <answer correct="True" id="1" text="With a knitted cosy"/>
      </question>
      <question id="5" text="When does the guest visit?" type="text">
        <answer correct="True" id="0" text="Every Sunday"/>
        <answer correct="False" id="1" text="Once a month"/>
      </question>
      <question id="6" text="How much tea went into the pot?" type="text">
        <answer correct="False" id="0" text="One heaped handful"/>
        <answer correct="True" id="1" text="Three spoonfuls"/>
      </question>
    </questions>
  </instance>
  <instance id="5" scenario="washing dishes">
    <text>After our dinner guests left, the counter was piled high with dishes. I scraped the leftovers into the bin and filled the sink with hot water and a squirt of soap. Wearing yellow rubber gloves, I washed the wine glasses first, while the water was cleanest. The plates and cutlery came next. My wife dried each piece with a tea towel and put it in the cupboard. The lasagne dish was crusted with burnt cheese, so I left it to soak overnight. Finally I pulled out the plug and wiped down the counter. It was almost midnight when we turned out the light.</text>
    <questions>
      <question id="0" text="What did they wash first?" type="text">
        <answer correct="True" id="0" text="The wine glasses"/>
        <answer correct="False" id="1" text="The plates"/>
      </question>
      <question id="1" text="Did they use hot water?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="2" text="When did they finish?" type="text">
        <answer correct="True" id="0" text="At almost midnight"/>
        <answer correct="False" id="1" text="Early in the afternoon"/>
      </question>
      <question id="3" text="Who dried the dishes?" type="text">
        <answer correct="True" id="0" text="Their wife"/>
        <answer correct="False" id="1" text="One of the guests"/>
      </question>
      <question id="4" text="What happened when they pulled out the plug?" type="commonsense">
        <answer correct="False" id="0" text="The sink overflowed"/>
        <answer correct="True" id="1" text="The sink drained"/>
      </question>
      <question id="5" text="What was left to soak?" type="text">
        <answer correct="False" id="0" text="The soup pot"/>
        <answer correct="True" id="1" text="The lasagne dish"/>
      </question>
      <question id="6" text="What did they wear?" type="text">
        <answer correct="False" id="0" text="A striped apron"/>
        <answer correct="True" id="1" text="Rubber gloves"/>
      </question>
    </questions>
  </instance>
  <instance id="6" scenario="planting seeds">
    <text>I share an allotment with my friend Tomas, and last weekend we sowed our peas. First we pulled up the weeds and raked the soil until it was smooth. Tomas stretched a piece of string between two sticks to keep the row straight. I followed it with a hoe, making a narrow trench, and placed the seeds a few centimetres apart. We filled the trench in and soaked it with water from the rain barrel. Last year pigeons ate the entire crop, so this time we spread a net over the bed. If all goes well, we will be picking peas in June.</text>
    <questions>
      <question id="0" text="Where did the water come from?" type="text">
        <answer correct="False" id="0" text="A nearby stream"/>
        <answer correct="True" id="1" text="The rain barrel"/>
      </question>
      <question id="1" text="When do they expect to pick the peas?" type="text">
        <answer correct="False" id="0" text="In October"/>
        <answer correct="True" id="1" text="In June"/>
      </question>
      <question id="2" text="Who shares the allotment?" type="text">
        <answer correct="False" id="0" text="Their cousin Anna"/>
        <answer correct="True" id="1" text="Their friend Tomas"/>
      </question>
      <question id="3" text="What ate last year's crop?" type="text">
        <answer correct="True" id="0" text="Pigeons"/>
        <answer correct="False" id="1" text="Slugs"/>
      </question>
      <question id="4" text="Did they remove the weeds first?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="5" text="What was the string for?" type="text">
        <answer correct="False" id="0" text="Tying up the rubbish bags"/>
        <answer correct="True" id="1" text="Keeping the row straight"/>
      </question>
      <question id="6" text="What will the peas grow inside?" type="commonsense">
        <answer correct="True" id="0" text="Pods"/>
        <answer correct="False" id="1" text="Hard shells"/>
      </question>
    </questions>
  </instance>
  <instance id="7" scenario="posting a parcel">
    <text>I knitted a jumper for my cousin in Canada and wanted it to arrive before her birthday. I wrapped it in tissue paper, laid it in a shoebox and sealed the lid with brown tape. With a black marker I wrote her address on the top. At the post office, the clerk put the parcel on the scales and gave me a customs form to sign. Sea mail was cheaper, but it would take two months, so I chose airmail. He printed a label and dropped the box into a sack. Ten days later my cousin rang to say the jumper fitted perfectly.</text>
    <questions>
      <question id="0" text="What did they write the address with?" type="text">
        <answer correct="False" id="0" text="A blue crayon"/>
        <answer correct="True" id="1" text="A black marker"/>
      </question>
      <question id="1" text="What did they send?" type="text">
        <answer correct="True" id="0" text="A jumper"/>
        <answer correct="False" id="1" text="A pair of shoes"/>
      </question>
      <question id="2" text="When did the cousin ring?" type="text">
        <answer correct="False" id="0" text="Two months later"/>
        <answer correct="True" id="1" text="Ten days later"/>
      </question>
      <question id="3" text="What did they have to sign?" type="text">
        <answer correct="True" id="0" text="A customs form"/>
        <answer correct="False" id="1" text="A cheque"/>
      </question>
      <question id="4" text="Did they choose the cheaper service?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="5" text="Why did the clerk use the scales?" type="commonsense">
        <answer correct="True" id="0" text="To work out the postage"/>
        <answer correct="False" id="1" text="To check the address"/>
      </question>
      <question id="6" text="Where does the cousin live?" type="text">
        <answer correct="False" id="0" text="In New Zealand"/>
        <answer correct="True" id="1" text="In Canada"/>
      </question>
    </questions>
  </instance>
  <instance id="8" scenario="making tea">
    <text>I came home from the market with cold hands and decided to make some tea. I filled the kettle at the sink and switched it on. While the water heated, I took my green mug off its hook and dropped in a bag of peppermint tea. The kettle clicked off, so I poured the water over the bag and let it steep for four minutes. We had run out of sugar, so I stirred in a spoonful of honey instead. I threw the wet bag into the compost bin. Then I carried the mug to the sofa and drank slowly while I finished a crossword.</text>
    <questions>
      <question id="0" text="Where did the used bag go?" type="text">
        <answer correct="True" id="0" text="Into the compost bin"/>
        <answer correct="False" id="1" text="Down the drain"/>
      </question>
      <question id="1" text="Where did they drink the tea?" type="text">
        <answer correct="True" id="0" text="On the sofa"/>
        <answer correct="False" id="1" text="At the market"/>
      </question>
      <question id="2" text="Why did they sip instead of gulping?" type="commonsense">
        <answer correct="False" id="0" text="It was fizzy"/>
        <answer correct="True" id="1" text="It was hot"/>
      </question>
      <question id="3" text="How long did the tea steep?" type="text">
        <answer correct="False" id="0" text="For half an hour"/>
        <answer correct="True" id="1" text="For four minutes"/>
      </question>
      <question id="4" text="Why did they use honey?" type="text">
        <answer correct="True" id="0" text="They had run out of sugar"/>
        <answer correct="False" id="1" text="They had a sore throat"/>
      </question>
      <question id="5" text="What kind of tea did they make?" type="text">
        <answer correct="True" id="0" text="Peppermint"/>
        <answer correct="False" id="1" text="Earl Grey"/>
      </question>
      <question id="6" text="Did they sweeten the tea?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
    </questions>
  </instance>
  <instance id="9" scenario="walking the dog">
    <text>Our beagle, Pepper, wakes me at six every morning by scratching at the bedroom door. Today I pulled on my boots, clipped the lead to her collar and put a few treats in my pocket. We walked down the hill to the park, stopping at nearly every lamp post. On the field I let her loose and threw a tennis ball for her. She dropped it as soon as she saw a squirrel, which she chased up an oak tree. I whistled, and she trotted back for a treat. At home she emptied her water bowl and fell asleep under the kitchen table.</text>
    <questions>
      <question id="0" text="What kind of dog is Pepper?" type="text">
        <answer correct="True" id="0" text="A beagle"/>
        <answer correct="False" id="1" text="A poodle"/>
      </question>
      <question id="1" text="Did the dog stay on the lead the whole time?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="2" text="Where did the dog fall asleep?" type="text">
        <answer correct="True" id="0" text="Under the kitchen table"/>
        <answer correct="False" id="1" text="In the bedroom"/>
      </question>
      <question id="3" text="Why did the dog empty her bowl?" type="commonsense">
        <answer correct="True" id="0" text="She was thirsty"/>
        <answer correct="False" id="1" text="She was frightened"/>
      </question>
      <question id="4" text="How does the dog wake them?" type="text">
        <answer correct="False" id="0" text="By licking their face"/>
        <answer correct="True" id="1" text="By scratching at the door"/>
      </question>
      <question id="5" text="What did the dog chase up a tree?" type="text">
        <answer correct="False" id="0" text="A cat"/>
        <answer correct="True" id="1" text="A squirrel"/>
      </question>
      <question id="6" text="What did they throw?" type="text">
        <answer correct="True" id="0" text="A tennis ball"/>
        <answer correct="False" id="1" text="A long stick"/>
      </question>
    </questions>
  </instance>
  <instance id="10" scenario="changing a tyre">
    <text>Late one rainy night, Priya and I were coming back from a concert when we hit a deep pothole. There was a bang, and the back tyre went flat at once. I steered onto the verge and turned on the hazard lights. Priya held the torch while I knelt on a floor mat to keep my trousers out of the mud. I jacked up the car, took off the damaged wheel and bolted on the thin spare. A sticker on it warned against going fast, so we crept home along the back roads. The next morning I bought a new tyre at the garage.</text>
    <questions>
      <question id="0" text="Why did they turn on the hazard lights?" type="commonsense">
        <answer correct="False" id="0" text="To charge the battery"/>
        <answer correct="True" id="1" text="To warn other drivers"/>
      </question>
      <question id="1" text="Where were they coming back from?" type="text">
        <answer correct="True" id="0" text="A concert"/>
        <answer correct="False" id="1" text="A wedding"/>
      </question>
      <question id="2" text="What did the car hit?" type="text">
        <answer correct="True" id="0" text="A deep pothole"/>
        <answer correct="False" id="1" text="A fallen branch"/>
      </question>
      <question id="3" text="What did they kneel on?" type="text">
        <answer correct="False" id="0" text="A newspaper"/>
        <answer correct="True" id="1" text="A floor mat"/>
      </question>
      <question id="4" text="When did they buy a new tyre?" type="text">
        <answer correct="False" id="0" text="A week later"/>
        <answer correct="True" id="1" text="The next morning"/>
      </question>
      <question id="5" text="What did Priya do?" type="text">
        <answer correct="True" id="0" text="She held the torch"/>
        <answer correct="False" id="1" text="She jacked up the car"/>
      </question>
      <question id="6" text="Was it raining?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
    </questions>
  </instance>
  <instance id="11" scenario="making pancakes">
    <text>My grandfather makes very thin pancakes, and last winter he finally showed me how. His secret is to let the batter rest for an hour. He heated his iron pan, wiped it with oil and tilted it so that one ladle of batter spread to the edges. With a flick of the wrist he tossed the pancake and caught it neatly. When I tried, mine landed on the floor, where the dog gobbled it up. I managed it on my fourth attempt. We kept the finished ones warm in the oven, then rolled them up with lemon juice and sugar.</text>
    <questions>
      <question id="0" text="Where were the pancakes kept warm?" type="text">
        <answer correct="False" id="0" text="Under a cloth"/>
        <answer correct="True" id="1" text="In the oven"/>
      </question>
      <question id="1" text="What is the secret?" type="text">
        <answer correct="True" id="0" text="Letting the batter rest"/>
        <answer correct="False" id="1" text="Adding sparkling water"/>
      </question>
      <question id="2" text="On which attempt did they succeed?" type="text">
        <answer correct="False" id="0" text="The second"/>
        <answer correct="True" id="1" text="The fourth"/>
      </question>
      <question id="3" text="Did their first toss go well?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="4" text="Who ate the dropped pancake?" type="text">
        <answer correct="True" id="0" text="The dog"/>
        <answer correct="False" id="1" text="Their grandfather"/>
      </question>
      <question id="5" text="Who showed them how to make pancakes?" type="text">
        <answer correct="True" id="0" text="Their grandfather"/>
        <answer correct="False" id="1" text="A television chef"/>
      </question>
      <question id="6" text="Why is a pancake tossed?" type="commonsense">
        <answer correct="True" id="0" text="To cook the other side"/>
        <answer correct="False" id="1" text="To cool it down quickly"/>
      </question>
    </questions>
  </instance>
  <instance id="12" scenario="doing laundry">
    <text>My daughter came back from rugby practice with her white shirt covered in grass stains. She needed it for a match on Friday, so I started on it straight away. I rubbed stain remover into the marks with an old toothbrush and soaked the shirt in a bucket for an hour. Then I put it in the machine with the rest of the whites. I did not notice that a red sock had slipped in too. When I opened the door, the stains were gone, but the shirt was pale pink. My daughter just laughed, and we hung it over the radiator to dry.</text>
    <questions>
      <question id="0" text="When was the match?" type="text">
        <answer correct="True" id="0" text="On Friday"/>
        <answer correct="False" id="1" text="On Sunday"/>
      </question>
      <question id="1" text="What had slipped into the wash?" type="text">
        <answer correct="True" id="0" text="A red sock"/>
        <answer correct="False" id="1" text="A paper tissue"/>
      </question>
      <question id="2" text="Why did the shirt change colour?" type="commonsense">
        <answer correct="True" id="0" text="Some dye ran"/>
        <answer correct="False" id="1" text="The drum spun too fast"/>
      </question>
      <question id="3" text="What was on the shirt?" type="text">
        <answer correct="False" id="0" text="Tomato sauce"/>
        <answer correct="True" id="1" text="Grass stains"/>
      </question>
      <question id="4" text="Was the daughter angry?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="5" text="What did they rub the marks with?" type="text">
        <answer correct="False" id="0" text="A kitchen sponge"/>
        <answer correct="True" id="1" text="An old toothbrush"/>
      </question>
      <question id="6" text="Where did they dry the shirt?" type="text">
        <answer correct="True" id="0" text="Over the radiator"/>
        <answer correct="False" id="1" text="On the washing line"/>
      </question>
    </questions>
  </instance>
  <instance id="13" scenario="borrowing a library book">
    <text>I had to write a school report about volcanoes, so I went to the library on Wednesday. I searched the catalogue on a computer and copied the shelf number onto my hand. The science books were on the second floor. The one I wanted was too high for me, and a librarian lifted it down. It was full of maps and photographs, which was just what I needed. At the desk she scanned my card and told me I could keep the book for three weeks. I tucked it inside my raincoat and read the first chapter as soon as I got home.</text>
    <questions>
      <question id="0" text="Where were the science books?" type="text">
        <answer correct="False" id="0" text="Next to the entrance"/>
        <answer correct="True" id="1" text="On the second floor"/>
      </question>
      <question id="1" text="Did they buy the book?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="2" text="How long could they keep the book?" type="text">
        <answer correct="True" id="0" text="Three weeks"/>
        <answer correct="False" id="1" text="Ten days"/>
      </question>
      <question id="3" text="What was the report about?" type="text">
        <answer correct="False" id="0" text="Ancient Egypt"/>
        <answer correct="True" id="1" text="Volcanoes"/>
      </question>
      <question id="4" text="Where did they write the shelf number?" type="text">
        <answer correct="True" id="0" text="On their hand"/>
        <answer correct="False" id="1" text="In a notebook"/>
      </question>
      <question id="5" text="What must they do with the book in the end?" type="commonsense">
        <answer correct="True" id="0" text="Return it"/>
        <answer correct="False" id="1" text="Sell it"/>
      </question>
      <question id="6" text="Who lifted the book down?" type="text">
        <answer correct="False" id="0" text="A classmate"/>
        <answer correct="True" id="1" text="A librarian"/>
      </question>
    </questions>
  </instance>
  <instance id="14" scenario="borrowing a library book">
    <text>My book club picked a popular ghost story this month, and every copy at the library was out. I reserved it online and waited. Eight days later an email told me it was ready, so I walked over during my lunch break. The book was on a trolley behind the desk, with my surname on a paper band. Before I could borrow it, I had to pay a small fine for an atlas I had brought back late. The clerk said I could not renew the novel because other people were waiting. I read it in two nights with all the lamps on.</text>
    <questions>
      <question id="0" text="When did they collect it?" type="text">
        <answer correct="False" id="0" text="On the way to the gym"/>
        <answer correct="True" id="1" text="During their lunch break"/>
      </question>
      <question id="1" text="Why did they pay a fine?" type="text">
        <answer correct="True" id="0" text="They brought an atlas back late"/>
        <answer correct="False" id="1" text="They spilled juice on a dictionary"/>
      </question>
      <question id="2" text="Could they renew the novel?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="3" text="What kind of book did they reserve?" type="text">
        <answer correct="True" id="0" text="A ghost story"/>
        <answer correct="False" id="1" text="A biography"/>
      </question>
      <question id="4" text="Who picked the book?" type="text">
        <answer correct="False" id="0" text="The clerk"/>
        <answer correct="True" id="1" text="Their book club"/>
      </question>
      <question id="5" text="How did they learn the book was ready?" type="text">
        <answer correct="False" id="0" text="By a phone call"/>
        <answer correct="True" id="1" text="By email"/>
      </question>
      <question id="6" text="Why did they keep all the lamps on?" type="commonsense">
        <answer correct="False" id="0" text="They wanted to save money"/>
        <answer correct="True" id="1" text="The story was scary"/>
      </question>
    </questions>
  </instance>
  <instance id="15" scenario="painting a room">
    <text>We were expecting a baby in March, so I painted the spare room. My partner chose a soft green from the colour chart. I pushed the furniture into the middle and covered the carpet with old sheets. Next I stuck masking tape around the window frame and the light switch. I did the corners with a small brush and the rest of the walls with a roller. The first coat looked patchy, so I added a second one after lunch. When it was dry, I peeled off the tape and hung a picture of an elephant above the spot where the cot would go.</text>
    <questions>
      <question id="0" text="What colour did they use?" type="text">
        <answer correct="True" id="0" text="Soft green"/>
        <answer correct="False" id="1" text="Bright orange"/>
      </question>
      <question id="1" text="What did they use for the corners?" type="text">
        <answer correct="True" id="0" text="A small brush"/>
        <answer correct="False" id="1" text="A roller"/>
      </question>
      <question id="2" text="Why did they cover the carpet?" type="commonsense">
        <answer correct="True" id="0" text="To catch drips"/>
        <answer correct="False" id="1" text="To keep it warm"/>
      </question>
      <question id="3" text="Why did they paint the room?" type="text">
        <answer correct="False" id="0" text="They were selling the house"/>
        <answer correct="True" id="1" text="They were expecting a baby"/>
      </question>
      <question id="4" text="What covered the carpet?" type="text">
        <answer correct="False" id="0" text="Flattened boxes"/>
        <answer correct="True" id="1" text="Old sheets"/>
      </question>
      <question id="5" text="What did the picture show?" type="text">
        <answer correct="True" id="0" text="An elephant"/>
        <answer correct="False" id="1" text="A sailing boat"/>
      </question>
      <question id="6" text="Did they apply more than one coat?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
    </questions>
  </instance>
  <instance id="16" scenario="shopping for groceries">
    <text>Every Thursday I buy groceries for Mr Okafor, who lives upstairs and has a bad knee. This time he asked for eggs, onions, tinned fish and a newspaper. I cycled to the corner shop and picked up a wire basket. The first box of eggs I opened had a cracked one inside, so I chose another. The tinned fish was half price, and I took four tins. The shopkeeper added up the bill, and I paid with the cash I had been given. Back upstairs, I handed over the shopping and the receipt. Mr Okafor thanked me with a slice of fruit cake.</text>
    <questions>
      <question id="0" text="Did they pay by card?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="1" text="Why does Mr Okafor need help?" type="text">
        <answer correct="True" id="0" text="He has a bad knee"/>
        <answer correct="False" id="1" text="He works long hours"/>
      </question>
      <question id="2" text="How did Mr Okafor thank them?" type="text">
        <answer correct="False" id="0" text="With flowers"/>
        <answer correct="True" id="1" text="With fruit cake"/>
      </question>
      <question id="3" text="What would the receipt show?" type="commonsense">
        <answer correct="False" id="0" text="A recipe"/>
        <answer correct="True" id="1" text="The prices"/>
      </question>
      <question id="4" text="What was half price?" type="text">
        <answer correct="False" id="0" text="The onions"/>
        <answer correct="True" id="1" text="The tinned fish"/>
      </question>
      <question id="5" text="Why did they choose another box of eggs?" type="text">
        <answer correct="False" id="0" text="The first was out of date"/>
        <answer correct="True" id="1" text="One egg was cracked"/>
      </question>
      <question id="6" text="How did they get to the shop?" type="text">
        <answer correct="False" id="0" text="They took the bus"/>
        <answer correct="True" id="1" text="They cycled"/>
      </question>
    </questions>
  </instance>
  <instance id="17" scenario="changing a tyre">
    <text>I was driving to work when the steering wheel began to pull to the left. I stopped in a supermarket car park and found a nail sticking out of the front tyre. The spare was under the carpet in the boot, along with a jack and a wrench. I loosened the nuts first, then raised the car until the wheel hung free. So that I would not lose the nuts, I kept them in my hat. I swapped the wheels, lowered the car and tightened everything again. The whole job took twenty minutes. Before driving on, I phoned my manager to say I would be late.</text>
    <questions>
      <question id="0" text="Where did they stop?" type="text">
        <answer correct="False" id="0" text="On the side of the motorway"/>
        <answer correct="True" id="1" text="In a supermarket car park"/>
      </question>
      <question id="1" text="Where did they keep the nuts?" type="text">
        <answer correct="True" id="0" text="In their hat"/>
        <answer correct="False" id="1" text="In the boot"/>
      </question>
      <question id="2" text="Did they change the tyre themselves?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="3" text="What caused the flat tyre?" type="text">
        <answer correct="False" id="0" text="Broken glass"/>
        <answer correct="True" id="1" text="A nail"/>
      </question>
      <question id="4" text="Who did they phone?" type="text">
        <answer correct="False" id="0" text="A mechanic"/>
        <answer correct="True" id="1" text="Their manager"/>
      </question>
      <question id="5" text="How long did the job take?" type="text">
        <answer correct="True" id="0" text="Twenty minutes"/>
        <answer correct="False" id="1" text="Two hours"/>
      </question>
      <question id="6" text="What did they use to lift the car?" type="commonsense">
        <answer correct="False" id="0" text="The wrench"/>
        <answer correct="True" id="1" text="The jack"/>
      </question>
    </questions>
  </instance>
  <instance id="18" scenario="walking the dog">
    <text>While my brother was in hospital, I looked after his big black dog, Otto. On the first afternoon I took him for a walk along the canal. Otto pulled so hard that I had to hold the lead with both hands. Near the bridge he spotted some ducks and jumped straight into the muddy shallows. A fisherman helped me haul him back onto the path. We were both filthy, so I cut the walk short. In the yard I rinsed Otto with the hose and rubbed him down with a beach towel. I sent my brother a photo, which cheered him up.</text>
    <questions>
      <question id="0" text="Did the dog get muddy?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="1" text="Who owns Otto?" type="text">
        <answer correct="False" id="0" text="The fisherman"/>
        <answer correct="True" id="1" text="Their brother"/>
      </question>
      <question id="2" text="How did they clean the dog?" type="text">
        <answer correct="False" id="0" text="In the bathtub"/>
        <answer correct="True" id="1" text="With the hose"/>
      </question>
      <question id="3" text="Where did they walk?" type="text">
        <answer correct="True" id="0" text="Along the canal"/>
        <answer correct="False" id="1" text="Through the woods"/>
      </question>
      <question id="4" text="What did they send to the owner?" type="text">
        <answer correct="True" id="0" text="A photo"/>
        <answer correct="False" id="1" text="A get well card"/>
      </question>
      <question id="5" text="What did Otto probably do when he got out?" type="commonsense">
        <answer correct="False" id="0" text="Climbed a tree"/>
        <answer correct="True" id="1" text="Shook himself"/>
      </question>
      <question id="6" text="Why did Otto jump into the water?" type="text">
        <answer correct="False" id="0" text="He wanted to fetch a stick"/>
        <answer correct="True" id="1" text="He spotted some ducks"/>
      </question>
    </questions>
  </instance>
  <instance id="19" scenario="making pancakes">
    <text>On Mother's Day I got up early to make pancakes as a surprise for Mum. I whisked flour, milk and two eggs in a jug until the lumps were gone. Then I melted a little butter in the frying pan and poured in some batter. The first pancake tore, so I ate it myself. For the others, I waited until bubbles appeared before turning them with a spatula. I stacked five on a plate and added strawberries and maple syrup. I carried the tray upstairs, and Mum had her breakfast in bed. She said it was better than any restaurant.</text>
    <questions>
      <question id="0" text="Where was the pan during cooking?" type="commonsense">
        <answer correct="False" id="0" text="In the sink"/>
        <answer correct="True" id="1" text="On the stove"/>
      </question>
      <question id="1" text="What happened to the first pancake?" type="text">
        <answer correct="False" id="0" text="It fell on the floor"/>
        <answer correct="True" id="1" text="It tore"/>
      </question>
      <question id="2" text="What went on top?" type="text">
        <answer correct="False" id="0" text="Chocolate and nuts"/>
        <answer correct="True" id="1" text="Strawberries and syrup"/>
      </question>
      <question id="3" text="What did they mix the batter in?" type="text">
        <answer correct="True" id="0" text="A jug"/>
        <answer correct="False" id="1" text="A frying pan"/>
      </question>
      <question id="4" text="Did Mum eat in bed?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="5" text="When did they turn the pancakes?" type="text">
        <answer correct="False" id="0" text="When the timer rang"/>
        <answer correct="True" id="1" text="When bubbles appeared"/>
      </question>
      <question id="6" text="Who were the pancakes for?" type="text">
        <answer correct="True" id="0" text="Their mum"/>
        <answer correct="False" id="1" text="Their flatmate"/>
      </question>
    </questions>
  </instance>
  <instance id="20" scenario="washing dishes">
    <text>On our camping trip it was my turn to do the dishes after breakfast. There was no sink, so I fetched water from a pump near the gate and warmed it on the gas stove. I poured half into a plastic tub for washing and kept the rest for rinsing. Porridge had stuck to the bottom of the pot, and I scraped it off with a wooden spoon. A wasp kept landing on the jam knife, which made me work faster. I laid the tin plates on a flat rock to dry in the sun. Then we all set off for the waterfall.</text>
    <questions>
      <question id="0" text="What did they wash the dishes in?" type="text">
        <answer correct="True" id="0" text="A plastic tub"/>
        <answer correct="False" id="1" text="A metal sink"/>
      </question>
      <question id="1" text="Why did they rinse the dishes?" type="commonsense">
        <answer correct="True" id="0" text="To remove the soap"/>
        <answer correct="False" id="1" text="To make them heavier"/>
      </question>
      <question id="2" text="What kept landing on the knife?" type="text">
        <answer correct="True" id="0" text="A wasp"/>
        <answer correct="False" id="1" text="A butterfly"/>
      </question>
      <question id="3" text="Where did the plates dry?" type="text">
        <answer correct="True" id="0" text="On a flat rock"/>
        <answer correct="False" id="1" text="Inside the tent"/>
      </question>
      <question id="4" text="Where did they get the water?" type="text">
        <answer correct="True" id="0" text="From a pump"/>
        <answer correct="False" id="1" text="From the waterfall"/>
      </question>
      <question id="5" text="Did they warm the water?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="6" text="What had stuck to the pot?" type="text">
        <answer correct="True" id="0" text="Porridge"/>
        <answer correct="False" id="1" text="Scrambled egg"/>
      </question>
    </questions>
  </instance>
  <instance id="21" scenario="shopping for groceries">
    <text>The fridge was nearly empty, so I wrote a list on the back of an envelope and drove to the supermarket. I took a trolley from the row by the entrance. In the fruit section I picked out apples and a bunch of bananas, and then I went on to get rice, bread and milk. I could not find the olives until a shelf stacker pointed me to aisle nine. I left the ice cream until last. At the checkout I paid with my debit card and packed everything into cloth bags. My husband helped me put the food away when I got home.</text>
    <questions>
      <question id="0" text="What did they pack the groceries in?" type="text">
        <answer correct="False" id="0" text="Cardboard boxes"/>
        <answer correct="True" id="1" text="Cloth bags"/>
      </question>
      <question id="1" text="Why did they pick up the ice cream last?" type="commonsense">
        <answer correct="True" id="0" text="So it would not melt"/>
        <answer correct="False" id="1" text="So it would cost less"/>
      </question>
      <question id="2" text="Did they drive to the shop?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="3" text="What did they write the list on?" type="text">
        <answer correct="False" id="0" text="A page of their diary"/>
        <answer correct="True" id="1" text="An envelope"/>
      </question>
      <question id="4" text="What could they not find?" type="text">
        <answer correct="True" id="0" text="The olives"/>
        <answer correct="False" id="1" text="The bananas"/>
      </question>
      <question id="5" text="How did they pay?" type="text">
        <answer correct="False" id="0" text="With cash"/>
        <answer correct="True" id="1" text="With a debit card"/>
      </question>
      <question id="6" text="Who helped put the food away?" type="text">
        <answer correct="False" id="0" text="Their sister"/>
        <answer correct="True" id="1" text="Their husband"/>
      </question>
    </questions>
  </instance>
  <instance id="22" scenario="taking the bus">
    <text>Last spring I took my niece on her first bus ride, to see the dinosaurs at the museum. We waited in the shelter, and she waved both arms when the bus came round the corner. Children under five travel free, so I only paid for myself. She chose the front seat because she wanted to watch the driver. All the way into town she counted red cars out loud. When we got off, I realised that her toy rabbit was still on the seat. A teenager ran to the door and passed it out just before the bus pulled away.</text>
    <questions>
      <question id="0" text="What was left on the seat?" type="text">
        <answer correct="True" id="0" text="A toy rabbit"/>
        <answer correct="False" id="1" text="An umbrella"/>
      </question>
      <question id="1" text="Why did the child choose the front seat?" type="text">
        <answer correct="True" id="0" text="To watch the driver"/>
        <answer correct="False" id="1" text="To avoid feeling sick"/>
      </question>
      <question id="2" text="Did they pay a fare for the child?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="3" text="Who went with them?" type="text">
        <answer correct="True" id="0" text="Their niece"/>
        <answer correct="False" id="1" text="Their grandfather"/>
      </question>
      <question id="4" text="What did the child count?" type="text">
        <answer correct="False" id="0" text="Traffic lights"/>
        <answer correct="True" id="1" text="Red cars"/>
      </question>
      <question id="5" text="How did the child feel about getting her toy back?" type="commonsense">
        <answer correct="True" id="0" text="Happy"/>
        <answer correct="False" id="1" text="Jealous"/>
      </question>
      <question id="6" text="Where were they going?" type="text">
        <answer correct="False" id="0" text="To the zoo"/>
        <answer correct="True" id="1" text="To the museum"/>
      </question>
    </questions>
  </instance>
  <instance id="23" scenario="painting a room">
    <text>The last tenant had left my bedroom dark purple, and the landlord agreed that I could paint it white. I borrowed a ladder from my uncle and bought two large cans at the hardware shop. Before starting, I filled the nail holes and sanded them flat. The smell of the paint gave me a headache, so I opened both windows. While I was up the ladder, my cat stepped in the tray and left footprints across the floor. I cleaned them off with a wet rag. It took three coats to hide the purple, and I slept in the living room that night.</text>
    <questions>
      <question id="0" text="Who lent them a ladder?" type="text">
        <answer correct="False" id="0" text="The landlord"/>
        <answer correct="True" id="1" text="Their uncle"/>
      </question>
      <question id="1" text="Where did they sleep that night?" type="text">
        <answer correct="False" id="0" text="At a hotel"/>
        <answer correct="True" id="1" text="In the living room"/>
      </question>
      <question id="2" text="Who left footprints on the floor?" type="text">
        <answer correct="False" id="0" text="A toddler"/>
        <answer correct="True" id="1" text="The cat"/>
      </question>
      <question id="3" text="Why did they need a ladder?" type="commonsense">
        <answer correct="True" id="0" text="To reach high places"/>
        <answer correct="False" id="1" text="To stir the paint"/>
      </question>
      <question id="4" text="What colour was the room before?" type="text">
        <answer correct="False" id="0" text="White"/>
        <answer correct="True" id="1" text="Dark purple"/>
      </question>
      <question id="5" text="Was one coat enough?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="6" text="Why did they open the windows?" type="text">
        <answer correct="True" id="0" text="The smell gave them a headache"/>
        <answer correct="False" id="1" text="The room was getting too warm"/>
      </question>
    </questions>
  </instance>
  <instance id="24" scenario="getting a haircut">
    <text>My little boy hates the hairdresser, so I cut his hair at home. On Sunday evening I sat him on a high chair on the patio and pinned a towel round his shoulders. To keep him still, I let him watch cartoons on my tablet. I dampened his hair, combed it flat and snipped a little at a time. Just as I reached the fringe, he sneezed, and I cut it crooked. I had to take off a bit more to even it up. When we were finished, he got a sticker for being brave, and I swept the curls into a pile.</text>
    <questions>
      <question id="0" text="What will happen to the fringe over time?" type="commonsense">
        <answer correct="True" id="0" text="It will grow back"/>
        <answer correct="False" id="1" text="It will get shorter"/>
      </question>
      <question id="1" text="What did the boy get afterwards?" type="text">
        <answer correct="True" id="0" text="A sticker"/>
        <answer correct="False" id="1" text="A lollipop"/>
      </question>
      <question id="2" text="Where did the haircut take place?" type="text">
        <answer correct="True" id="0" text="On the patio"/>
        <answer correct="False" id="1" text="In the bathroom"/>
      </question>
      <question id="3" text="Did they wet his hair before cutting?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="4" text="How did they keep him still?" type="text">
        <answer correct="False" id="0" text="He was told a story"/>
        <answer correct="True" id="1" text="He watched cartoons"/>
      </question>
      <question id="5" text="Why was the fringe crooked?" type="text">
        <answer correct="True" id="0" text="He sneezed"/>
        <answer correct="False" id="1" text="The scissors were blunt"/>
      </question>
      <question id="6" text="Why do they cut the boy's hair at home?" type="text">
        <answer correct="False" id="0" text="The salon is too far away"/>
        <answer correct="True" id="1" text="He hates the hairdresser"/>
      </question>
    </questions>
  </instance>
  <instance id="25" scenario="doing laundry">
    <text>My flat has no washing machine, so once a week I walk to the launderette beside the bakery. Yesterday I took my sheets and towels there in a big canvas bag. The machines only accept coins, and I had to ask the attendant to change a note. I loaded the drum, poured in liquid soap and pressed the start button. During the wash I sat by the window and read a detective novel. Then I moved the load to a dryer for forty minutes. A friendly student helped me fold the sheets, and I carried them home while they were still warm.</text>
    <questions>
      <question id="0" text="Did they need coins for the machines?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="1" text="How did they pass the time?" type="text">
        <answer correct="False" id="0" text="Playing cards"/>
        <answer correct="True" id="1" text="Reading a novel"/>
      </question>
      <question id="2" text="How long was the load in the dryer?" type="text">
        <answer correct="False" id="0" text="Fifteen minutes"/>
        <answer correct="True" id="1" text="Forty minutes"/>
      </question>
      <question id="3" text="Who helped fold the sheets?" type="text">
        <answer correct="True" id="0" text="A student"/>
        <answer correct="False" id="1" text="The attendant"/>
      </question>
      <question id="4" text="Where will the sheets be used?" type="commonsense">
        <answer correct="False" id="0" text="In the shower"/>
        <answer correct="True" id="1" text="On a bed"/>
      </question>
      <question id="5" text="What did they wash?" type="text">
        <answer correct="False" id="0" text="Shirts and trousers"/>
        <answer correct="True" id="1" text="Sheets and towels"/>
      </question>
      <question id="6" text="What is next to the launderette?" type="text">
        <answer correct="True" id="0" text="A bakery"/>
        <answer correct="False" id="1" text="A petrol station"/>
      </question>
    </questions>
  </instance>
  <instance id="26" scenario="baking a cake">
    <text>The library was holding a sale to raise money for a new roof, and I promised to bring a carrot cake. I used a recipe from a magazine. Grating the carrots took the longest, and my arm ached by the end. I mixed them with oil, eggs, brown sugar, flour and cinnamon. The recipe called for walnuts, but I left them out because one of the librarians is allergic. While the cake baked, I made a cream cheese frosting. The next day I cut the cake into twelve squares and took them over in a biscuit tin. Every piece was sold before noon.</text>
    <questions>
      <question id="0" text="Was any cake left unsold?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="1" text="What did they cut the cake with?" type="commonsense">
        <answer correct="True" id="0" text="A knife"/>
        <answer correct="False" id="1" text="A grater"/>
      </question>
      <question id="2" text="What was the sale raising money for?" type="text">
        <answer correct="False" id="0" text="Children's books"/>
        <answer correct="True" id="1" text="A new roof"/>
      </question>
      <question id="3" text="Why did they leave out the walnuts?" type="text">
        <answer correct="True" id="0" text="A librarian is allergic"/>
        <answer correct="False" id="1" text="Nuts were too expensive"/>
      </question>
      <question id="4" text="Where did the recipe come from?" type="text">
        <answer correct="False" id="0" text="Their mother"/>
        <answer correct="True" id="1" text="A magazine"/>
      </question>
      <question id="5" text="Which step took the longest?" type="text">
        <answer correct="False" id="0" text="Making the frosting"/>
        <answer correct="True" id="1" text="Grating the carrots"/>
      </question>
      <question id="6" text="How many pieces did they cut?" type="text">
        <answer correct="False" id="0" text="Twenty"/>
        <answer correct="True" id="1" text="Twelve"/>
      </question>
    </questions>
  </instance>
  <instance id="27" scenario="getting a haircut">
    <text>My hair had grown over my ears, and I had a job interview coming up. I went to the barber opposite the station, where you do not need an appointment. Two people were ahead of me, so I looked at a fishing magazine. When my turn came, the barber fastened a cape round my neck and asked what I wanted. He used clippers on the sides and scissors on top, talking about his holiday in Portugal the whole time. Afterwards he held up a mirror to show me the back. I was pleased with it and left him a generous tip.</text>
    <questions>
      <question id="0" text="Did they leave a tip?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="1" text="What did they look at while waiting?" type="text">
        <answer correct="True" id="0" text="A fishing magazine"/>
        <answer correct="False" id="1" text="Their phone"/>
      </question>
      <question id="2" text="What was the cape for?" type="commonsense">
        <answer correct="False" id="0" text="Keeping them from moving about"/>
        <answer correct="True" id="1" text="Keeping hair off their clothes"/>
      </question>
      <question id="3" text="Where is the barber?" type="text">
        <answer correct="True" id="0" text="Opposite the station"/>
        <answer correct="False" id="1" text="Inside the shopping centre"/>
      </question>
      <question id="4" text="Why did they want a haircut?" type="text">
        <answer correct="True" id="0" text="For a job interview"/>
        <answer correct="False" id="1" text="For a passport photo"/>
      </question>
      <question id="5" text="What was used on the sides?" type="text">
        <answer correct="False" id="0" text="Scissors"/>
        <answer correct="True" id="1" text="Clippers"/>
      </question>
      <question id="6" text="What did the barber talk about?" type="text">
        <answer correct="False" id="0" text="His children"/>
        <answer correct="True" id="1" text="His holiday"/>
      </question>
    </questions>
  </instance>
</data>
