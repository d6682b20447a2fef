<?xml version="1.0" ?>
<!-- Model-written sample for mcscript-kit. It holds no MCScript text. -->
<data>
  <instance id="0" scenario="posting a parcel">
    <text>Last week I sold my old camera to a collector on the internet. To protect the lens, I rolled the camera in bubble wrap and filled the gaps in the box with crumpled newspaper. I gave the box a gentle shake, and nothing rattled. My printer was out of ink, so I copied the address by hand. The post office was crowded, and I queued for half an hour. I paid extra for insurance, and the woman behind the glass put a fragile sticker on the side. From the pavement outside, I texted the tracking number to the buyer.</text>
    <questions>
      <question id="0" text="What filled the gaps in the box?" type="text">
        <answer correct="False" id="0" text="Cotton wool"/>
        <answer correct="True" id="1" text="Crumpled newspaper"/>
      </question>
      <question id="1" text="Why did they copy the address by hand?" type="text">
        <answer correct="True" id="0" text="The printer was out of ink"/>
        <answer correct="False" id="1" text="They thought it was more polite"/>
      </question>
      <question id="2" text="Who bought the camera?" type="text">
        <answer correct="True" id="0" text="A collector"/>
        <answer correct="False" id="1" text="A journalist"/>
      </question>
      <question id="3" text="How long did they queue?" type="text">
        <answer correct="True" id="0" text="Half an hour"/>
        <answer correct="False" id="1" text="Three minutes"/>
      </question>
      <question id="4" text="Did they insure the parcel?" type="text">
        <answer correct="False" id="0" text="No"/>
        <answer correct="True" id="1" text="Yes"/>
      </question>
      <question id="5" text="What did they text to the buyer?" type="text">
        <answer correct="False" id="0" text="Their bank details"/>
        <answer correct="True" id="1" text="The tracking number"/>
      </question>
      <question id="6" text="What does the sticker tell postal workers?" type="commonsense">
        <answer correct="False" id="0" text="To open it at once"/>
        <answer correct="True" id="1" text="To handle it carefully"/>
      </question>
    </questions>
  </instance>
  <instance id="1" scenario="taking the bus">
    <text>My car was being repaired, so I took the bus to my dentist appointment. I looked up the timetable on my phone and walked to the stop outside the post office. The number twelve arrived five minutes late. I bought a return ticket from the driver and found a seat near the back. Halfway there, a man with crutches got on, and I gave him my place. I stood holding the rail until I saw the town hall, and then I pressed the bell. I thanked the driver as I stepped off and reached the clinic with a moment to spare.</text>
    <questions>
      <question id="0" text="What kind of ticket did they buy?" type="text">
        <answer correct="False" id="0" text="A weekly pass"/>
        <answer correct="True" id="1" text="A return"/>
      </question>
      <question id="1" text="Who did they give their seat to?" type="text">
        <answer correct="False" id="0" text="A pregnant woman"/>
        <answer correct="True" id="1" text="A man with crutches"/>
      </question>
      <question id="2" text="Did the bus arrive on time?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="3" text="Where were they going?" type="text">
        <answer correct="True" id="0" text="To the dentist"/>
        <answer correct="False" id="1" text="To a job interview"/>
      </question>
      <question id="4" text="Why did they press the bell?" type="commonsense">
        <answer correct="True" id="0" text="To ask the driver to stop"/>
        <answer correct="False" id="1" text="To complain about the noise"/>
      </question>
      <question id="5" text="Why did they take the bus?" type="text">
        <answer correct="True" id="0" text="Their car was being repaired"/>
        <answer correct="False" id="1" text="It was too windy to cycle"/>
      </question>
      <question id="6" text="Where did they catch the bus?" type="text">
        <answer correct="True" id="0" text="Outside the post office"/>
        <answer correct="False" id="1" text="At the town hall"/>
      </question>
    </questions>
  </instance>
  <instance id="2" scenario="shopping for groceries">
    <text>I wanted to cook a vegetable curry for my flatmates, so I went grocery shopping right after my evening class. The store was about to close, and I had only fifteen minutes. I hurried round collecting potatoes, spinach and coconut milk. There was no fresh ginger left, so I settled for a jar of paste. Because the queue at the till was long, I used the self checkout. The machine refused to scan the spinach, and an assistant had to type in the number. I stuffed the food into my rucksack and reached the tram stop just as the shop lights went off.</text>
    <questions>
      <question id="0" text="Why did they use the self checkout?" type="text">
        <answer correct="False" id="0" text="It gave them a discount"/>
        <answer correct="True" id="1" text="The queue was long"/>
      </question>
      <question id="1" text="When did they go shopping?" type="text">
        <answer correct="True" id="0" text="After their evening class"/>
        <answer correct="False" id="1" text="Before breakfast"/>
      </question>
      <question id="2" text="What would not scan?" type="text">
        <answer correct="True" id="0" text="The spinach"/>
        <answer correct="False" id="1" text="The coconut milk"/>
      </question>
      <question id="3" text="What did they do just before packing up and leaving?" type="commonsense">
        <answer correct="False" id="0" text="Peeled the potatoes"/>
        <answer correct="True" id="1" text="Paid for the food"/>
      </question>
      <question id="4" text="How did they carry the food?" type="text">
        <answer correct="True" id="0" text="In a rucksack"/>
        <answer correct="False" id="1" text="In a plastic crate"/>
      </question>
      <question id="5" text="What did they plan to cook?" type="text">
        <answer correct="False" id="0" text="A chicken pie"/>
        <answer correct="True" id="1" text="A vegetable curry"/>
      </question>
      <question id="6" text="Did an assistant help them?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
    </questions>
  </instance>
  <instance id="3" scenario="doing laundry">
    <text>On Monday I noticed that I had no clean socks left. I dragged the laundry basket down to the basement and sorted the clothes into a dark pile and a white pile. As I checked the pockets, I found a bus ticket in my jeans. The dark clothes went into the machine first, with one scoop of washing powder. I chose a cold wash so that the colours would not fade. When the cycle ended, the sun was shining, so I pegged everything on the line outside. By evening it was all dry, and I folded it while listening to the radio.</text>
    <questions>
      <question id="0" text="Did they use a tumble dryer?" type="text">
        <answer correct="True" id="0" text="No"/>
        <answer correct="False" id="1" text="Yes"/>
      </question>
      <question id="1" text="What did they do while folding?" type="text">
        <answer correct="False" id="0" text="Watched television"/>
        <answer correct="True" id="1" text="Listened to the radio"/>
      </question>
      <question id="2" text="Where was the washing machine?" type="text">
        <answer correct="False" id="0" text="In the bathroom"/>
        <answer correct="True" id="1" text="In the basement"/>
      </question>
      <question id="3" text="Which clothes were washed first?" type="text">
        <answer correct="True" id="0" text="The dark clothes"/>
        <answer correct="False" id="1" text="The white clothes"/>
      </question>
      <question id="4" text="What did they find in a pocket?" type="text">
        <answer correct="False" id="0" text="A door key"/>
        <answer correct="True" id="1" text="A bus ticket"/>
      </question>
      <question id="5" text="How did the clothes feel when the cycle ended?" type="commonsense">
        <answer correct="True" id="0" text="Damp"/>
        <answer correct="False" id="1" text="Dusty"/>
      </question>
      <question id="6" text="Why did they do the laundry?" type="text">
        <answer correct="False" id="0" text="Guests were coming to stay"/>
        <answer correct="True" id="1" text="They had no clean socks"/>
      </question>
    </questions>
  </instance>
  <instance id="4" scenario="making pancakes">
    <text>Four friends stayed over after my party, and in the morning everyone was hungry. I found a box of pancake mix at the back of the cupboard. One of my friends cannot have dairy, so I made it up with oat milk. I plugged in the electric griddle, which can cook six pancakes at once. Before flipping them, I pressed frozen blueberries into each one. Jonas made the coffee while the others laid the table on the balcony. We ate until the bowl was empty and our tongues were purple. Since I had done the cooking, my guests cleaned the kitchen.</text>
    <questions>
      <question id="0" text="Where did they find the mix?" type="text">
        <answer correct="False" id="0" text="At the corner shop"/>
        <answer correct="True" id="1" text="In the cupboard"/>
      </question>
      <question id="1" text="What turned their tongues purple?" type="commonsense">
        <answer correct="False" id="0" text="The coffee"/>
        <answer correct="True" id="1" text="The blueberries"/>
      </question>
      <question id="2" text="Did the guests help clean up?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="3" text="Why did they use oat milk?" type="text">
        <answer correct="False" id="0" text="The other milk had gone sour"/>
        <answer correct="True" id="1" text="A friend cannot have dairy"/>
      </question>
      <question id="4" text="Who made the coffee?" type="text">
        <answer correct="False" id="0" text="The narrator"/>
        <answer correct="True" id="1" text="Jonas"/>
      </question>
      <question id="5" text="What did they cook the pancakes on?" type="text">
        <answer correct="True" id="0" text="An electric griddle"/>
        <answer correct="False" id="1" text="A charcoal barbecue"/>
      </question>
      <question id="6" text="Where did they eat?" type="text">
        <answer correct="True" id="0" text="On the balcony"/>
        <answer correct="False" id="1" text="In the kitchen"/>
      </question>
    </questions>
  </instance>
  <instance id="5" scenario="getting a haircut">
    <text>For five years I let my hair grow, until it reached my waist. Then I heard about a charity that makes wigs for sick children, and I booked a visit to the salon. My best friend came along because I was nervous. The stylist, Carmen, tied my hair into a plait and cut it off just below the chin. She washed what was left with coconut shampoo and shaped it into a neat bob. After the blow dry, I hardly knew myself in the mirror. I sealed the plait in a padded envelope and posted it to the charity that same afternoon.</text>
    <questions>
      <question id="0" text="Who cut the hair?" type="text">
        <answer correct="True" id="0" text="Carmen"/>
        <answer correct="False" id="1" text="Their best friend"/>
      </question>
      <question id="1" text="What kind of shampoo was used?" type="text">
        <answer correct="False" id="0" text="Lavender"/>
        <answer correct="True" id="1" text="Coconut"/>
      </question>
      <question id="2" text="When did they post the plait?" type="text">
        <answer correct="True" id="0" text="That same afternoon"/>
        <answer correct="False" id="1" text="The following winter"/>
      </question>
      <question id="3" text="What does the charity make?" type="text">
        <answer correct="True" id="0" text="Wigs"/>
        <answer correct="False" id="1" text="Blankets"/>
      </question>
      <question id="4" text="How did their head feel afterwards?" type="commonsense">
        <answer correct="False" id="0" text="Heavier"/>
        <answer correct="True" id="1" text="Lighter"/>
      </question>
      <question id="5" text="Did they go to the salon alone?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="6" text="How long had they grown their hair?" type="text">
        <answer correct="True" id="0" text="For five years"/>
        <answer correct="False" id="1" text="For six months"/>
      </question>
    </questions>
  </instance>
  <instance id="6" scenario="washing dishes">
    <text>Our dishwasher broke on Tuesday, and the repair man could not come for a week. My brother and I tossed a coin to decide who would wash up, and I lost. I put on some jazz and started with the cereal bowls, using a sponge. The frying pan was so greasy that I had to scrub it with steel wool. Then a soapy saucer slid out of my fingers and smashed on the tiles. I swept up the pieces with a dustpan and brush. I rinsed the remaining things under the tap and left them to dry in the rack.</text>
    <questions>
      <question id="0" text="How did they decide who would wash up?" type="text">
        <answer correct="True" id="0" text="They tossed a coin"/>
        <answer correct="False" id="1" text="They asked their mother"/>
      </question>
      <question id="1" text="What smashed on the floor?" type="text">
        <answer correct="False" id="0" text="A coffee mug"/>
        <answer correct="True" id="1" text="A saucer"/>
      </question>
      <question id="2" text="When did the dishwasher break?" type="text">
        <answer correct="False" id="0" text="On Saturday"/>
        <answer correct="True" id="1" text="On Tuesday"/>
      </question>
      <question id="3" text="Why was the saucer hard to hold?" type="commonsense">
        <answer correct="True" id="0" text="It was slippery"/>
        <answer correct="False" id="1" text="It was very heavy"/>
      </question>
      <question id="4" text="Did they dry the dishes with a towel?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="5" text="What music did they play?" type="text">
        <answer correct="True" id="0" text="Jazz"/>
        <answer correct="False" id="1" text="Opera"/>
      </question>
      <question id="6" text="What did they scrub the pan with?" type="text">
        <answer correct="True" id="0" text="Steel wool"/>
        <answer correct="False" id="1" text="A sponge"/>
      </question>
    </questions>
  </instance>
  <instance id="7" scenario="planting seeds">
    <text>I teach a class of six-year-olds, and this term we planted sunflowers. The caretaker dug a strip of ground for us along the playground fence. I gave every child one striped seed and showed them how to push it into the earth with a finger. They wrote their names on lolly sticks to mark the spots. We had only one watering can, so they lined up and took turns. A boy called Sam found a worm and wanted to keep it, but I made him put it back. Whoever grows the tallest flower will win a box of crayons.</text>
    <questions>
      <question id="0" text="What did Sam find?" type="text">
        <answer correct="True" id="0" text="A worm"/>
        <answer correct="False" id="1" text="An old coin"/>
      </question>
      <question id="1" text="Who dug the ground?" type="text">
        <answer correct="True" id="0" text="The caretaker"/>
        <answer correct="False" id="1" text="The children"/>
      </question>
      <question id="2" text="Did each child have their own watering can?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="3" text="What marked the spots?" type="text">
        <answer correct="False" id="0" text="Painted stones"/>
        <answer correct="True" id="1" text="Lolly sticks"/>
      </question>
      <question id="4" text="What colour will the flowers probably be?" type="commonsense">
        <answer correct="False" id="0" text="Blue"/>
        <answer correct="True" id="1" text="Yellow"/>
      </question>
      <question id="5" text="What is the prize for the tallest flower?" type="text">
        <answer correct="False" id="0" text="A bag of sweets"/>
        <answer correct="True" id="1" text="A box of crayons"/>
      </question>
      <question id="6" text="What did the class plant?" type="text">
        <answer correct="True" id="0" text="Sunflowers"/>
        <answer correct="False" id="1" text="Pumpkins"/>
      </question>
    </questions>
  </instance>
</data>
