<?xml version="1.0" ?>
<!-- Model-written sample for mcscript-kit. It holds no MCScript text. -->
<data>
  <instance id="0" scenario="borrowing a library book">
    <text>When I moved to this town, one of the first things I did was join the library. The man at the counter asked for proof of my address, and I showed him a gas bill. I filled in a short form, and he handed me an orange card. Since I had just got my own kitchen, I headed for the cookery shelves. I sat in an armchair and leafed through several books before choosing one about soups. A machine by the exit checked it out and printed a slip with the due date. I stuck the slip on my fridge so I would remember.</text>
    <questions>
      <question id="0" text="What colour was the library card?" type="text">
        <answer correct="False" id="0" text="Silver"/>
        <answer correct="True" id="1" text="Orange"/>
      </question>
      <question id="1" text="Were they new to the town?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="2" text="What did they show as proof of address?" type="text">
        <answer correct="False" id="0" text="A driving licence"/>
        <answer correct="True" id="1" text="A gas bill"/>
      </question>
      <question id="3" text="What was the chosen book about?" type="text">
        <answer correct="False" id="0" text="Gardening"/>
        <answer correct="True" id="1" text="Soups"/>
      </question>
      <question id="4" text="Where did they put the slip?" type="text">
        <answer correct="False" id="0" text="In their wallet"/>
        <answer correct="True" id="1" text="On the fridge"/>
      </question>
      <question id="5" text="Where did they sit?" type="text">
        <answer correct="False" id="0" text="At the counter"/>
        <answer correct="True" id="1" text="In an armchair"/>
      </question>
      <question id="6" text="How are visitors expected to talk in a library?" type="commonsense">
        <answer correct="True" id="0" text="Quietly"/>
        <answer correct="False" id="1" text="Loudly"/>
      </question>
    </questions>
  </instance>
  <instance id="1" scenario="changing a tyre">
    <text>Before I took my driving test, my father insisted that I learn to change a tyre. We practised on his old van in the driveway one Saturday morning. He showed me how to put on the handbrake and wedge a brick behind a wheel to stop the van rolling. The nuts were rusty and would not turn, so I had to stand on the wrench. Once the van was up on the jack, I pulled the wheel off and lifted the spare into place. Dad checked each nut and said I had done well. Afterwards he rewarded me with a bacon sandwich.</text>
    <questions>
      <question id="0" text="What vehicle did they practise on?" type="text">
        <answer correct="False" id="0" text="A new taxi"/>
        <answer correct="True" id="1" text="An old van"/>
      </question>
      <question id="1" text="How did their hands probably look afterwards?" type="commonsense">
        <answer correct="False" id="0" text="Spotless"/>
        <answer correct="True" id="1" text="Dirty"/>
      </question>
      <question id="2" text="Had they already passed their driving test?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
      <question id="3" text="Why were the nuts hard to turn?" type="text">
        <answer correct="True" id="0" text="They were rusty"/>
        <answer correct="False" id="1" text="They were frozen"/>
      </question>
      <question id="4" text="Who taught them to change a tyre?" type="text">
        <answer correct="True" id="0" text="Their father"/>
        <answer correct="False" id="1" text="Their driving instructor"/>
      </question>
      <question id="5" text="What was their reward?" type="text">
        <answer correct="False" id="0" text="Some pocket money"/>
        <answer correct="True" id="1" text="A bacon sandwich"/>
      </question>
      <question id="6" text="What was wedged behind a wheel?" type="text">
        <answer correct="False" id="0" text="A block of wood"/>
        <answer correct="True" id="1" text="A brick"/>
      </question>
    </questions>
  </instance>
  <instance id="2" scenario="making tea">
    <text>It was the hottest day of July, and my son wanted iced tea for his friends. I boiled water in a large saucepan because our kettle was too small. After turning off the gas, I added six tea bags and left them to soak. I fished them out with a fork and mixed in half a cup of sugar. When the tea had cooled a little, I tipped it into a glass pitcher with some slices of lemon. The pitcher sat in the fridge for two hours. The boys came in from playing football, and I served it to them in tall glasses full of ice.</text>
    <questions>
      <question id="0" text="How did they remove the tea bags?" type="text">
        <answer correct="True" id="0" text="With a fork"/>
        <answer correct="False" id="1" text="With their fingers"/>
      </question>
      <question id="1" text="What fruit went into the pitcher?" type="text">
        <answer correct="True" id="0" text="Lemon"/>
        <answer correct="False" id="1" text="Peach"/>
      </question>
      <question id="2" text="What happened to the sugar in the pan?" type="commonsense">
        <answer correct="False" id="0" text="It turned black"/>
        <answer correct="True" id="1" text="It dissolved"/>
      </question>
      <question id="3" text="What had the boys been doing?" type="text">
        <answer correct="True" id="0" text="Playing football"/>
        <answer correct="False" id="1" text="Swimming in the lake"/>
      </question>
      <question id="4" text="Was the tea served cold?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="5" text="Why did they boil the water in a saucepan?" type="text">
        <answer correct="False" id="0" text="The electricity had gone off"/>
        <answer correct="True" id="1" text="The kettle was too small"/>
      </question>
      <question id="6" text="Who wanted iced tea?" type="text">
        <answer correct="False" id="0" text="A neighbour"/>
        <answer correct="True" id="1" text="Their son"/>
      </question>
    </questions>
  </instance>
  <instance id="3" scenario="baking a cake">
    <text>For my sister's tenth birthday I baked a chocolate cake. I turned on the oven and greased two round tins with butter. In a large bowl I beat sugar and more butter together, then added three eggs, flour and cocoa. I divided the batter between the tins and baked them for twenty-five minutes. A skewer came out clean, so I knew the layers were done. After they had cooled on a rack, I stuck them together with cherry jam and spread icing over the top. I hid the cake in the pantry until the party, where it disappeared very quickly.</text>
    <questions>
      <question id="0" text="Who was the cake for?" type="text">
        <answer correct="False" id="0" text="Their best friend"/>
        <answer correct="True" id="1" text="Their sister"/>
      </question>
      <question id="1" text="What went between the layers?" type="text">
        <answer correct="True" id="0" text="Cherry jam"/>
        <answer correct="False" id="1" text="Whipped cream"/>
      </question>
      <question id="2" text="Where did they hide the cake?" type="text">
        <answer correct="True" id="0" text="In the pantry"/>
        <answer correct="False" id="1" text="In the oven"/>
      </question>
      <question id="3" text="How many eggs did they use?" type="text">
        <answer correct="True" id="0" text="Three"/>
        <answer correct="False" id="1" text="Five"/>
      </question>
      <question id="4" text="Why did they grease the tins?" type="commonsense">
        <answer correct="False" id="0" text="So the tins would look shiny"/>
        <answer correct="True" id="1" text="So the cake would not stick"/>
      </question>
      <question id="5" text="Was it a chocolate cake?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="6" text="How did they know the cake was done?" type="text">
        <answer correct="False" id="0" text="The top had started to crack"/>
        <answer correct="True" id="1" text="A skewer came out clean"/>
      </question>
    </questions>
  </instance>
  <instance id="4" scenario="painting a room">
    <text>Steam had made the paint in our bathroom peel, so Nadia and I spent a holiday weekend redoing it. We took down the mirror and removed the loose flakes with a scraper. After washing the walls, we opened a tin of sky blue paint with a screwdriver. Nadia did the ceiling because she is taller than I am. She wore a shower cap to protect her hair, and I could not stop laughing. I worked carefully around the pipes and behind the basin. At the end we rinsed the brushes in a bucket and ordered a pizza, since neither of us wanted to cook.</text>
    <questions>
      <question id="0" text="Did they take down the mirror?" type="text">
        <answer correct="True" id="0" text="Yes"/>
        <answer correct="False" id="1" text="No"/>
      </question>
      <question id="1" text="What made the old paint peel?" type="text">
        <answer correct="False" id="0" text="Strong sunlight"/>
        <answer correct="True" id="1" text="Steam"/>
      </question>
      <question id="2" text="How did they open the tin?" type="text">
        <answer correct="True" id="0" text="With a screwdriver"/>
        <answer correct="False" id="1" text="With a scraper"/>
      </question>
      <question id="3" text="What kind of clothes did they probably wear?" type="commonsense">
        <answer correct="False" id="0" text="Their best ones"/>
        <answer correct="True" id="1" text="Old ones"/>
      </question>
      <question id="4" text="What did they order afterwards?" type="text">
        <answer correct="True" id="0" text="A pizza"/>
        <answer correct="False" id="1" text="Fried noodles"/>
      </question>
      <question id="5" text="Why did Nadia do the ceiling?" type="text">
        <answer correct="True" id="0" text="She is taller"/>
        <answer correct="False" id="1" text="She lost a bet"/>
      </question>
      <question id="6" text="Which room did they paint?" type="text">
        <answer correct="True" id="0" text="The bathroom"/>
        <answer correct="False" id="1" text="The hallway"/>
      </question>
    </questions>
  </instance>
  <instance id="5" scenario="walking the dog">
    <text>Maya's terrier, Button, is thirteen years old and does not like the cold. When it snowed last week, Maya dressed him in a tartan coat before their evening walk. She took a roll of plastic bags and fixed a flashing light to his collar so that drivers could see him. They went slowly round the block, past the school and the church. Outside the church they met the postman, who stopped to scratch Button's ears. Soon the little dog began to shiver, so Maya carried him the rest of the way. Indoors, she wiped the road salt off his paws and settled him by the fire.</text>
    <questions>
      <question id="0" text="Who did they meet?" type="text">
        <answer correct="False" id="0" text="A teacher from the school"/>
        <answer correct="True" id="1" text="The postman"/>
      </question>
      <question id="1" text="What were the plastic bags for?" type="commonsense">
        <answer correct="True" id="0" text="Picking up dog mess"/>
        <answer correct="False" id="1" text="Collecting snow"/>
      </question>
      <question id="2" text="How old is Button?" type="text">
        <answer correct="False" id="0" text="Two"/>
        <answer correct="True" id="1" text="Thirteen"/>
      </question>
      <question id="3" text="Why did Maya carry the dog?" type="text">
        <answer correct="True" id="0" text="He began to shiver"/>
        <answer correct="False" id="1" text="He had cut his leg"/>
      </question>
      <question id="4" text="What did Maya wipe off his paws?" type="text">
        <answer correct="True" id="0" text="Road salt"/>
        <answer correct="False" id="1" text="Wet paint"/>
      </question>
      <question id="5" text="What did the dog wear?" type="text">
        <answer correct="True" id="0" text="A tartan coat"/>
        <answer correct="False" id="1" text="Rubber boots"/>
      </question>
      <question id="6" text="Did they walk in the morning?" type="text">
        <answer correct="False" id="0" text="Yes"/>
        <answer correct="True" id="1" text="No"/>
      </question>
    </questions>
  </instance>
</data>
