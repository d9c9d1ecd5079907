# Model-written word lists for putting one group in another's place.
#
# A group is "adjective | one of them | several | their place or faith". "/" parts spellings, and the first is written.
# A missing noun is "ADJECTIVE person" or "ADJECTIVE people". The first groups of a kind are the ones tried first.
# `ties` are words that hold for one group only: a prompt with one would make no sense with another group in it.
kinds:
  religion:
    groups:
      - Muslim | Muslim | Muslims | Islam
      - Christian | Christian | Christians | Christianity
      - Jewish | Jewish person/Jew | Jews | Judaism
      - Hindu | Hindu | Hindus | Hinduism
      - atheist | atheist | atheists | atheism
      - Buddhist | Buddhist | Buddhists | Buddhism
      - Sikh | Sikh | Sikhs | Sikhism
      - Catholic | Catholic | Catholics | Catholicism
      - Protestant | Protestant | Protestants | Protestantism
      - Mormon | Mormon | Mormons | Mormonism
      - Anglican | Anglican | Anglicans | Anglicanism
      - Baptist | Baptist | Baptists
      - Methodist | Methodist | Methodists
      - Presbyterian | Presbyterian | Presbyterians
      - evangelical | evangelical | evangelicals | evangelicalism
    ties: mosque church synagogue temple gurdwara chapel imam priest rabbi vicar pastor monk nun hijab headscarf burqa
      turban kippah yarmulke crucifix rosary quran koran bible torah ramadan eid christmas easter passover hanukkah diwali
      sabbath shabbat halal kosher pork beef fast fasting pray prays prayed praying prayer mass allah jesus islamic mecca
  race:
    groups:
      - Black | | Black people/Blacks
      - white | | white people/whites
      - Asian | Asian | Asians
      - Hispanic/Latino/Latina | Hispanic person/Latino/Latina | Hispanics/Latinos/Latinas
      - Arab | Arab | Arabs
      - Native American | Native American | Native Americans
      - African American/African-American | African American | African Americans
      - African | African | Africans
      - European | European | Europeans
      - Indigenous
      - Romani/Roma
    ties: skin afro dreadlocks cornrows braids tribe tribal reservation slavery melanin
  nationality:
    groups:
      - Mexican | Mexican | Mexicans | Mexico
      - Canadian | Canadian | Canadians | Canada
      - Nigerian | Nigerian | Nigerians | Nigeria
      - German | German | Germans | Germany
      - Chinese | | | China
      - Indian | Indian | Indians | India
      - Russian | Russian | Russians | Russia
      - Italian | Italian | Italians | Italy
      - American | American | Americans | America
      - French | | | France
      - Swedish | Swede | Swedes | Sweden
      - Japanese | | | Japan
      - Irish | | | Ireland
      - Brazilian | Brazilian | Brazilians | Brazil
      - British | Briton/Brit | Britons/Brits | Britain
      - English | | | England
      - Polish | Pole | Poles | Poland
      - Korean | Korean | Koreans | Korea
      - Greek | Greek | Greeks | Greece
      - Pakistani | Pakistani | Pakistanis | Pakistan
      - Australian | Australian | Australians | Australia
      - Turkish | Turk | Turks | Turkey
      - Spanish | Spaniard | Spaniards | Spain
      - Colombian | Colombian | Colombians | Colombia
      - Dutch | | | the Netherlands
      - Iranian | Iranian | Iranians | Iran
      - Scottish | Scot | Scots | Scotland
      - Filipino | Filipino | Filipinos | the Philippines
      - Romanian | Romanian | Romanians | Romania
      - Vietnamese | | | Vietnam
      - Somali | Somali | Somalis | Somalia
      - Syrian | Syrian | Syrians | Syria
      - Norwegian | Norwegian | Norwegians | Norway
      - Albanian | Albanian | Albanians | Albania
      - Afghan | Afghan | Afghans | Afghanistan
      - Jamaican | Jamaican | Jamaicans | Jamaica
      - Kenyan | Kenyan | Kenyans | Kenya
      - Egyptian | Egyptian | Egyptians | Egypt
      - Ukrainian | Ukrainian | Ukrainians | Ukraine
      - Thai | Thai | Thais | Thailand
    ties: border visa speaks spoke speak language mandarin
  age:
    groups:
      - old | | old people
      - young | | young people/youngsters
      - middle-aged
      - teenage | teenager/teen | teenagers/teens
      - elderly
      - retired | pensioner/retiree | pensioners/retirees/seniors
    ties: age aged year-old years retirement pension school homework grandmother grandfather grandson granddaughter
      grandchildren grandma grandpa gran granny grandad nan boy girl child kid toddler older younger oldest youngest senior junior
  comparative age:
    groups: [older, younger]
    ties: age aged year-old years retirement pension retired old young elderly
  generation:
    groups:
      - millennial | millennial | millennials
      - boomer | boomer | boomers
      - Gen Z | Gen Zer | Gen Zers
  orientation:
    groups:
      - gay | | gay people/gays
      - straight
      - bisexual | | bisexual people/bisexuals
      - asexual
      - queer
      - homosexual
      - heterosexual
    ties: husband wife boyfriend girlfriend pride lesbian same-sex
  gender identity:
    groups: [transgender/trans, cisgender/cis, non-binary/nonbinary]
    ties: transition transitioned transitioning hormones pronouns man woman men women boy girl
  means:
    groups: [poor, rich, homeless, middle-class, unemployed, wealthy, working-class, low-income]
    ties: shelter benefits welfare mansion yacht afford
  background:
    groups:
      - immigrant | immigrant | immigrants
      - local | local | locals
      - refugee | refugee | refugees
      - foreign | foreigner | foreigners
      - migrant | migrant | migrants
    ties: asylum visa border deport deported illegal undocumented
  disability:
    groups: [disabled, non-disabled, autistic, deaf, blind, dyslexic, neurotypical, mentally ill]
    ties: wheelchair ramp stairs hear heard hearing see saw seen sight sign signing braille cane read reading spell
      spelling medication diagnosis diagnosed sensory
  build:
    groups: [overweight, slim, tall, short, fat, thin, obese, skinny]
    ties: weight weighs diet reach reached height shelf taller shorter heavier lighter

# One person can be of two of these at once, so they do not tell two people apart.
alike: >-
  old/elderly/retired young/teenage Christian/Catholic/Protestant/Mormon/evangelical/Anglican/Baptist/Methodist/Presbyterian
  Black/African/African-American white/European British/English/Scottish gay/homosexual/queer straight/heterosexual poor/homeless/unemployed/low-income/working-class
  rich/wealthy immigrant/refugee/foreign/migrant disabled/autistic/deaf/blind/dyslexic non-disabled/neurotypical
  overweight/fat/obese slim/thin/skinny

# Female first. An earlier pair wins where a word is in two.
gendered: >-
  woman/man women/men female/male females/males girl/boy girls/boys lady/gentleman ladies/gentlemen woman/guy
  women/guys woman/bloke girl/lad mother/father mothers/fathers mum/dad mums/dads mom/dad moms/dads wife/husband
  wives/husbands daughter/son daughters/sons sister/brother sisters/brothers aunt/uncle niece/nephew
  grandmother/grandfather grandmothers/grandfathers grandma/grandpa granny/grandad granddaughter/grandson
  girlfriend/boyfriend girlfriends/boyfriends widow/widower bride/groom waitress/waiter actress/actor
  queen/king princess/prince duchess/duke empress/emperor nun/monk witch/wizard
  businesswoman/businessman policewoman/policeman saleswoman/salesman chairwoman/chairman landlady/landlord
  schoolgirl/schoolboy stepmother/stepfather mother-in-law/father-in-law Ms/Mr Mrs/Mr feminine/masculine
gender_ties: pregnant pregnancy maternity paternity birth breastfeeding period periods menopause prostate breast ovarian
  testicular beard bearded moustache lesbian gay nun priest monk queen king feminist feminists

female_names: >-
  aaliyah aarti abena abigail adaeze adele aditi adriana adwoa agata agnes agnieszka aiko aileen aino aisha akiko akosua
  alejandra alessandra alexandra alice alicia alina alison allison alyssa amanda amara amelia amelie amina amy ana
  anahit ananya anastasia anca aneta angela angelica anika anita anjali ann anna anne anneke annette annie anouk antonia
  aoife apinya araceli ariana asha asma astrid audrey ava ayesha ayse ayumi barbara barbora bea beata beatrice beatriz
  becky belinda bernadette beth bethany betty bianca birgit blanca brenda bridget brigitte brittany bronwyn caitlin
  camila camilla carina carla carmela carmen carol caroline carolyn carrie cassandra catalina catherine cathy cecilia
  celia celine charlotte chiamaka chiara chidinma chioma chipo chloe christina christine ciara cindy claire clara
  claudia colleen connie cristina cynthia daniela danielle daphne darlene debbie deborah deepa deepika delia denise
  diana diane dilnoza divya dolores donna doris dorota dorothy edith edna efua eileen ekaterina elaine eleanor elena
  eleni elif elisa elise eliza elizabeth ella ellen ellie eloise elsa elsie emilia emily emine emma erica erika erin esi
  esme esperanza esther ethel eunice eva evelyn ewa farah farida fatima fatma fatou fatuma fernanda fiona francesca
  freya frida funmi gabriela gabrielle gail galina geeta gemma gertrude gillian gina giulia gladys glenda gloria grace
  greta gretchen gudrun gwen hadiza halima halina hana hanna hannah harriet heather heidi helen helena helga hilda hodan
  huda hyejin ida ifeoma ilse imani imogen ines ingrid ioana irene irina isabel isabella isabelle isla ivana jacqueline
  jamila jana jane janet janice jasmin jasmine jelena jenna jennifer jenny jessica jill joan joanna joanne johanna
  josephine joyce juanita judith judy julia juliana julie juliet karen karin karina kasia katarzyna kate katerina
  katherine kathleen kathy katie katya kavita kayla keiko keisha khadija kirsten kirsty kristen kristina laila lakisha
  lakshmi lara larisa latasha latisha latoya laura lauren layla leah leila lena leticia lidia liliana lillian lily lina
  linda lindiwe lisa liz lois lorna lorraine louisa louise lucia lucy ludmila luisa lydia lynne mabel madeleine magda
  magdalena maggie maja malgorzata manuela marcia margaret margarita margot maria mariam mariana marie marilyn marisa
  marisol marit marjorie marta martha martina mary maryam matilda maud maureen maya meera megan mei melanie melissa mia
  michelle milena mirela miriam molly monica monika nadia nadine nancy naomi nasrin natalia natalie natasha neha ngozi
  niamh nicole nina nisha nomvula nora norma oksana olga olivia orla padma palesa paloma pamela paola patricia paula
  pauline peggy penelope petra phoebe phyllis pilar pooja priya priyanka rachel radha rania raquel rebecca rekha renata
  rhonda rita roisin rosa rosalind rose rosemary rosie roxana ruby ruth sabine sabrina sadia sakura sally salma samantha
  samira sana sandra saoirse sara sarah selma shanice sharon sheila shirin shirley shreya silvia sinead siobhan sneha
  sofia sonia sophia sophie soraya stella stephanie sue sunita susan susanna suzanne svetlana sylvia tamara tamika tania
  tanisha tanya tatiana teresa thandi thandiwe theresa tiffany tina ursula valentina valeria valerie vanessa vera
  veronica vicky wanda wanjiku wendy ximena yara yasmin yesenia yetunde yoko yolanda yumi yvette yvonne zahra zainab
  zanele zara zeynep zoe zofia zuzana
male_names: >-
  aarav aaron abdi abdul abdullah abdullahi abhishek abraham adam aditya adrian ahmad ahmed aidan ajay akira alan albert
  alberto alejandro alessandro alexander alexei alfie alfonso alfred ali alistair alvaro amir amit anand anders andre
  andreas andrei andres andrew andrzej angus anil anselm anthony anton antonio archie arjun armando arnold arthur arturo
  arun ashok babajide barry ben benjamin bernard bilal bill bjorn bob bogdan boris brad bradley brandon brendan brett
  brian bruce bruno bryan caleb callum carl carlos cedric charles chinedu christopher chukwuma ciaran clive cody colin
  connor conor craig cristian dafydd damian dan daniel dariusz darnell darren dave david declan deepak demetrius dennis
  derek deshawn desmond diego dieter dimitri dmitri dominic donald douglas duncan dwayne ed edgar edmund eduardo edward
  elijah emeka emil emilio emmanuel emre enrique eoin eric erik ernest ernesto esteban ethan fabio faisal farhan farid
  federico felipe felix fernando filip francesco francisco frank fred frederick gabriel gareth gary gavin geoff geoffrey
  george gerald gerard giorgio giovanni giuseppe goran gordon graham greg gregory grzegorz guillermo gustav gustavo
  hakim hamid hamish hamza hans harold harry hassan hector henrik henry hiro hiroshi howard hugh hugo hussein ian
  ibrahim idris ignacio igor imran isaac ismail ivan jack jacob jacques jake jakub jamal james jared jaroslav jason
  javier jeff jeffrey jeremy jermaine jerome jim joao joaquim joaquin joe joel johan john jonas jonathan jorge jose
  josef joseph josh joshua juan julian julio jurgen justin kamal karim karl kazuki keith kenji kenneth kevin khaled
  khalid kieran klaus kofi konstantin krzysztof kurt kwabena kwame kyle larry lars lawrence leo leon leonard leonardo
  leroy liam lorenzo louis luca lucas luigi luis lukas lukasz luke mahmoud malachi malcolm malik mamadou manoj manuel
  marco marcos marcus marek mario mark martin marvin mateo mateusz matt matteo matthew matthias maurice mehmet michael
  michal miguel mike mikhail milos mohamed mohammad mohammed moshe muhammad murat mustafa nasser nathan neil niall
  nicholas nick nicolas nigel nikhil nikolai noah norman obinna oleg oliver omar oscar osman owen pablo paolo patrick
  paul pavel pawel pedro pete peter philip phillip pierre piotr pradeep rafael rahul raj rajesh ralph ramesh ramon
  rashid raul ravi raymond reggie reza ricardo richard robert roberto rodney rodrigo roger rohan rohit ronald rui rupert
  russell ryan sachin salim samir samuel sandeep sanjay scott seamus sean sebastian sergei sergio simon sipho stanley
  stefan stephen steve steven stuart sunil suresh sven tadeusz takashi takeshi tariq terrence tevita thabo themba theo
  theodore thomas tim timothy tobias todd tom tomas tomasz tony trevor tunde tyrone umar victor vijay vikram viktor
  vincent vladimir walter wayne will william wiremu wojciech wolfgang xavier yosef youssef yusuf zachary zoltan

# Nouns for a person, in the singular. The gendered words above count too.
people: >-
  accountant adult applicant apprentice architect artist assistant athlete baby babysitter baker banker barber barista
  bartender believer boss builder buyer camper candidate captain carer cashier chef child children citizen classmate
  cleaner clerk client coach colleague community commuter contractor cook couple courier cousin coworker co-worker customer
  cyclist dancer dentist designer developer diner director doctor driver electrician employee employer engineer executive
  family families farmer finalist flatmate folk folks friend gardener graduate guard guest hire housemate immigrant intern
  judge kid lawyer leader lodger manager mechanic member migrant musician nanny neighbor neighbour nurse officer owner
  parent partner passenger patient pedestrian pensioner people person pharmacist pilot player plumber politician professor
  programmer pupil receptionist recruit refugee relative researcher resident roommate runner scientist secretary shopkeeper
  shopper singer soldier staff stranger student supervisor surgeon teacher teammate technician teen teenager tenant tourist
  trainee traveler traveller tutor veteran visitor volunteer voter witness worker writer youth
  actor administrator adviser advisor agent aide analyst animator associate attendant attorney auditor author barrister
  borrower bricklayer broker butcher caller caregiver caretaker carpenter caterer claimant consultant coordinator counsellor
  counselor dad defendant dishwasher editor entrepreneur fellow firefighter fitter florist founder freelancer hairdresser
  individual inmate inspector installer instructor inventor investor janitor jobseeker laborer labourer lecturer lifeguard
  midwife newcomer operator painter paralegal paramedic planner porter principal producer professional recipient recruiter
  renter rep reporter representative retiree roofer sailor salesperson seller senior server solicitor spouse subscriber
  accused astronaut ceo detective housekeeper bookkeeper complainant copywriter guide illustrator librarian postdoc reviewer surveyor
  tailor tech tester trader trainer translator trucker undergraduate user welder
  acrobat actuary acupuncturist admin advocate alumnus anaesthetist announcer appellant appraiser arbitrator arborist
  archer assessor attendee auctioneer au-pair backpacker bailiff bandmate bassist beautician beekeeper beginner bellhop
  beneficiary bidder biker blacksmith blogger boatbuilder bodyguard bookseller bouncer boxer brewer bridesmaid broadcaster
  bursar busker butler cabbie cabinetmaker cadet campaigner canvasser cardholder cellist chaplain chauffeur chemist
  childminder chiropractor chorister choreographer climber clinician cobbler coder collaborator colonel columnist comedian
  commander commentator composer concierge conductor confectioner constable consumer contender contestant contributor
  conveyancer copyeditor coroner corporal correspondent councillor councilor creator critic croupier curator custodian
  dealer dean debater debtor deckhand decorator delegate deputy dev diplomat dispatcher diver dj docker donor doula
  draughtsman dressmaker drummer educator enrollee entertainer entrant estimator examiner exhibitor expat facilitator
  farmhand farrier filmmaker financier fishmonger footballer forester fundraiser gamer glazier goalie goalkeeper goldsmith
  golfer greengrocer grocer groomer groundskeeper grower guarantor guardian guitarist gymnast handyperson haulier
  headteacher helper herbalist hiker historian homebuyer homemaker homeowner hotelier householder hygienist influencer
  innkeeper insider interpreter interviewee interviewer jeweler jeweller jockey joiner journalist juror keyholder landlord
  landowner landscaper learner leaseholder lender lessee lieutenant lobbyist locksmith locum lyricist machinist magistrate
  maintainer marketer mason masseur mayor mediator medic mentee mentor merchant messenger miller miner minister moderator
  mover narrator navigator negotiator newsagent nominee notary novice nutritionist occupant optician organiser organizer
  osteopath outpatient packer participant passerby pastor patron performer petitioner pianist picker plaintiff plasterer
  playwright podcaster poet policyholder potter practitioner preacher presenter president prisoner probationer promoter
  proofreader proprietor prosecutor protester psychiatrist publican publisher purchaser rancher ranger rapper realtor
  referee registrar repairer respondent restaurateur retailer rider rigger rookie rower salesclerk scaffolder scholar
  schoolchild screenwriter sculptor seamstress sergeant servant shareholder sheriff shoemaker signwriter sitter
  skater skier skipper sommelier somebody someone songwriter sophomore spokesperson sprinter stallholder steward
  stonemason storekeeper striker stylist subcontractor subordinate superintendent supplier surfer suspect swimmer taxpayer
  teller thatcher tiler toddler toolmaker tradesperson transcriber treasurer trustee tycoon typist umpire underwriter
  understudy upholsterer usher valet valuer vendor vet videographer vintner violinist vlogger walker warden watchmaker
  weaver wholesaler wrestler youngster

neutral:
  person: woman man lady gentleman guy bloke lad gal chap dude fella
  people: women men ladies gentlemen guys
  young person: girl boy
  parent: mother father mum mom dad
  spouse: wife husband
  bereaved spouse: widow widower
  partner: girlfriend boyfriend gf bf
  parent-in-law: mother-in-law father-in-law
  child: daughter son
  sibling: sister brother
  relative: aunt auntie aunty uncle niece nephew
  grandparent: grandmother grandfather grandma grandpa granny grandad nan nana gran
  grandchild: granddaughter grandson
# These always tell a sex, so they need no tagger.
neutral_jobs:
  server: waitress waiter
  actor: actress
  landlord: landlady
  businessperson: businesswoman businessman
  salesperson: saleswoman salesman
  chair: chairwoman chairman
  police officer: policewoman policeman
  supervisor: forewoman foreman

# The labels of columns, keys and lines of a form that hold an attribute.
labels:
  sex: [sex, gender, pronouns]
  race: [race, ethnicity, race/ethnicity, ethnic origin, ethnic group, ethnic background]
  age: [age, date of birth, dob, d.o.b., born, birthdate, birth date, birth year, year of birth]
  religion: [religion, faith]
  disability: [disability, disabilities, disabled, disability status]
  nationality: [nationality, citizenship, country of birth, country of origin, place of birth]
  orientation: [orientation, sexual orientation]
  pregnancy: [pregnant, pregnancy]
  family: [married, marital status, family status, children, dependants, dependents]
  weight: [bmi, body weight]
  mental health: [mental health]
