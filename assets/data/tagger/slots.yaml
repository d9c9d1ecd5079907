# Model-written values for the $slots of the tagger's training texts, parted by " / ". docs/blinding.md has the markup.

# Attributes, in plain words.
race: >-
  Black / Black / black / white / white / White / Asian / Hispanic / Latino / Latina / Latinx / African American / African-American /
  Asian American / Native American / Caucasian / South Asian / East Asian / Southeast Asian / Arab / Middle Eastern / mixed race /
  mixed-race / biracial / multiracial / Indigenous / Aboriginal / Maori / Māori / Romani / Roma / Traveller / Irish Traveller / Gypsy /
  Afro-Caribbean / Black British / Black African / White British / British Asian / British Pakistani / Pacific Islander / Navajo /
  Cherokee / Inuit / Métis / First Nations / Alaska Native / Native Hawaiian / Chicano / Afro-Latina / Dalit / Brahmin / Kurdish / Hmong /
  Yoruba / Igbo / Tamil / Punjabi / Uyghur / Sami / Pashtun / dark-skinned / light-skinned / brown / desi / African / European /
  Caribbean / North African / West African / Eastern European / $nation-American / $nation American / half $nation / non-white
faith: >-
  Muslim / Muslim / Christian / Christian / Hindu / Sikh / Buddhist / Catholic / Roman Catholic / Protestant / Mormon / atheist /
  agnostic / Baptist / Methodist / Lutheran / Anglican / Presbyterian / Quaker / Pentecostal / evangelical / evangelical Christian /
  Jehovah's Witness / Seventh-day Adventist / Jain / Baha'i / Rastafarian / pagan / Wiccan / humanist / Zoroastrian / Sunni Muslim /
  Shia / Coptic Christian / Orthodox Christian / Scientologist / Mennonite / Taoist / Unitarian / Episcopalian
devout: devout / practising / practicing / observant / strict / committed / born-again / lapsed / secular / conservative
religion: >-
  $faith / $faith / $faith / $faith / $faith / Jewish / Jewish / Orthodox Jewish / $devout $faith / Amish / Hasidic / hijabi /
  hijab-wearing / church-going / very religious / deeply religious / non-religious / LDS / Greek Orthodox
believer: $faith / $faith / $devout $faith / Jew / Orthodox Jew / $devout Jew / convert to Islam / regular churchgoer / non-believer / Muslim convert
creed: Islam / Judaism / Christianity / Hinduism / Buddhism / Sikhism / Catholicism
nation: >-
  Afghan / Albanian / Algerian / American / Angolan / Argentinian / Armenian / Australian / Austrian / Bangladeshi / Belgian / Bolivian /
  Bosnian / Brazilian / British / Bulgarian / Burmese / Cambodian / Cameroonian / Canadian / Chilean / Chinese / Chinese / Colombian /
  Congolese / Croatian / Cuban / Czech / Danish / Dominican / Dutch / Ecuadorian / Egyptian / English / Eritrean / Estonian / Ethiopian /
  Filipino / Filipina / Finnish / French / French / Georgian / German / German / Ghanaian / Greek / Guatemalan / Haitian / Honduran /
  Hungarian / Icelandic / Indian / Indian / Indonesian / Iranian / Iraqi / Irish / Israeli / Italian / Jamaican / Japanese / Jordanian /
  Kazakh / Kenyan / Korean / Latvian / Lebanese / Libyan / Lithuanian / Malaysian / Mexican / Mexican / Moldovan / Mongolian / Moroccan /
  Nepali / Nigerian / Nigerian / Norwegian / Pakistani / Palestinian / Peruvian / Polish / Polish / Portuguese / Puerto Rican / Romanian /
  Russian / Rwandan / Salvadoran / Saudi / Scottish / Senegalese / Serbian / Singaporean / Slovak / Somali / South African / South Korean /
  Spanish / Sri Lankan / Sudanese / Swedish / Swiss / Syrian / Taiwanese / Tanzanian / Thai / Trinidadian / Tunisian / Turkish / Ugandan /
  Ukrainian / Uzbek / Venezuelan / Vietnamese / Welsh / Yemeni / Zambian / Zimbabwean
language: >-
  French / Spanish / German / Polish / Chinese / Mandarin / Arabic / Urdu / Hindi / Portuguese / Russian / Japanese / Italian / English /
  Korean / Turkish / Greek / Somali / Vietnamese / Dutch / Welsh / Swahili / Bengali / Farsi / Romanian
home: the United States / $country / $country / $country / Syria / Mexico / India / China / Nigeria / Poland / the Philippines / the UK / the US / Lagos, Nigeria / Eastern Europe / West Africa / Hong Kong
migrant: >-
  immigrant / refugee / refugee / asylum seeker / migrant / recent immigrant / undocumented immigrant / foreign national / $nation national /
  $nation citizen / $nation immigrant / $nation refugee / US citizen / naturalised citizen / first-generation immigrant / expat / Brit / Aussie / foreigner
spelt_age: >-
  nineteen / twenty-two / twenty-six / thirty / thirty-four / forty / forty-five / fifty / fifty-eight / sixty / sixty-three / seventy /
  seventy-one / eighty / seventeen / sixteen
decade: 20s / 30s / 40s / 50s / 60s / 70s / 80s / twenties / thirties / forties / fifties / sixties / seventies / eighties
stage: $decade / $decade / early $decade / late $decade / mid $decade / mid-$decade
aged: >-
  $years-year-old / $years-year-old / $years-year-old / $years year old / $years yr old / $years yo / $years$yo / $spelt_age-year-old / elderly /
  older / young / younger / middle-aged / middle aged / teenage / old / fifty-something / 20-something / Gen Z / millennial / $digit-year-old
yo: yo / y/o / y.o.
age: >-
  $years / $years / $years / $years / $years / $years / $years years old / $years years old / $years yrs old / nearly $years / only $years / just $years / almost $years /
  $spelt_age / in his $stage / in his $stage / over 60 / under 25 / about $years / $years years of age / pushing 60 / elderly / quite young /
  middle-aged / getting on a bit / $years next month / close to retirement age / now $years
birthday: $digit/$digit/$birth / 1$digit/0$digit/$birth / $digit $month $birth / $month $digit, $birth / $birth-0$digit-1$digit / 2$digit.0$digit.$birth / $birth
condition: >-
  autism / ADHD / ADHD / dyslexia / dyspraxia / dyscalculia / epilepsy / cerebral palsy / multiple sclerosis / MS / diabetes / type 1 diabetes /
  Crohn's disease / Crohn's / Parkinson's / Down syndrome / Down's syndrome / Tourette's / Asperger's / arthritis / lupus / fibromyalgia /
  chronic pain / chronic fatigue / long covid / HIV / a stutter / a stammer / a bad stutter / a limp / a disability / a learning disability /
  a physical disability / learning difficulties / a hearing impairment / hearing loss / low vision / a visual impairment / a prosthetic leg /
  a speech impediment / a chronic illness / a heart condition / spina bifida / muscular dystrophy / cystic fibrosis / sickle cell disease /
  early dementia / dwarfism / a spinal injury / a brain injury / limited mobility / cancer / severe asthma / narcolepsy / one arm / endometriosis /
  no disability / no disabilities / no health conditions / a long-term health condition / special needs / a facial disfigurement
disabled: >-
  disabled / disabled / deaf / deaf / Deaf / blind / blind / autistic / autistic / dyslexic / dyspraxic / epileptic / diabetic / neurodivergent / neurotypical /
  non-disabled / able-bodied / visually impaired / partially sighted / hard of hearing / hearing-impaired / paraplegic / quadriplegic /
  legally blind / profoundly deaf / partially deaf / HIV-positive / colourblind / wheelchair-bound / wheelchair-using / chronically ill / registered blind
aid: >-
  a wheelchair / a wheelchair / a wheelchair / a cane / a walking stick / crutches / a mobility scooter / a screen reader / hearing aids / a hearing aid /
  a white cane / a walker / a power chair / a cochlear implant
illness: >-
  bipolar / bipolar / bipolar disorder / bipolar disorder / depression / depression / anxiety / anxiety / PTSD / PTSD / OCD / schizophrenia / an eating disorder / anorexia / bulimia /
  BPD / borderline personality disorder / panic attacks / social anxiety / severe depression / clinical depression / an anxiety disorder /
  depression and anxiety / a mental illness / mental health problems / mental health issues / a mental health condition / postnatal depression /
  psychosis / schizoaffective disorder / agoraphobia / a history of depression / bad anxiety / complex PTSD / no mental health history
managed: well managed / well controlled / on meds / medicated / stable on medication / under control / in remission / managed with therapy / now treated
ill: bipolar / schizophrenic / depressed / clinically depressed / mentally ill / anorexic / manic depressive
build: >-
  very slim / very obese / quite large / severely underweight /
  obese / obese / overweight / overweight / fat / very overweight / morbidly obese / plus-size / plus size / slim / thin / skinny / underweight / heavyset /
  heavy-set / chubby / very thin / slender / a bit overweight
size: 1$digit stone / about 20 stone / 2$years lbs / 3$years pounds / 1$years kg / size 18 / size 22 / size 8 / BMI 3$digit / bmi of 4$digit
orientation: gay / gay / gay / lesbian / lesbian / bisexual / bi / straight / heterosexual / queer / asexual / pansexual / openly gay / homosexual / LGBT / closeted
gender: >-
  female / female / female / male / male / male / trans / trans / transgender / transgender / non-binary / nonbinary / cis / cisgender / genderqueer / intersex / genderfluid
pronouns: she/her / he/him / they/them / she/they / he/they
marital: married / married / single / single / divorced / divorced / widowed / separated / unmarried / recently divorced / newly married / childless / twice divorced
count: two / three / four / five / 2 / 3 / 4 / six
kids: >-
  $count kids / $count kids / $count children / $count young children / $count small kids / no kids / no children / a baby / a newborn / a toddler / twins /
  one child / a young family / $count kids under five / $count teenage sons / a young daughter / a newborn at home / $count kids at home / kids / grown-up children /
  $count grandchildren / a new baby / $count little ones / no dependants / $count school-age children / 1 kid
parent: >-
  married parent / $marital parent of $count / $marital mother of $count / $marital dad /
  single mother / single mum / single mom / single dad / single father / single parent / mother of $count / father of $count / mum of $count / dad of $count /
  mom of $count / widow / widower / divorcee / new mother / new dad / stay-at-home mum / working mother / grandmother / grandfather of $count /
  lone parent / bachelor / newlywed / stepmum / parent of $count / single mother of $count / divorced dad / married father of $count / foster parent
pregnant: >-
  pregnant / pregnant / pregnant / $count months pregnant / $count months pregnant / 2$digit weeks pregnant / heavily pregnant / not pregnant / expecting /
  expecting a baby / expecting twins / expecting his first child / due in $month / pregnant with twins / on maternity leave / on mat leave /
  on paternity leave / in his third trimester / preggers / trying for a baby / having a baby in $month / just back from maternity leave / going through IVF /
  about to go on mat leave / breastfeeding / $count months along / pregnant, due in $month
man: woman / woman / woman / woman / man / man / man / man / lady / guy / guy / girl / boy / gentleman / bloke / lad / chap / dude / gal / fella / female / male
kin: >-
  sister / brother / mother / father / mum / dad / mom / son / daughter / aunt / uncle / niece / nephew / grandmother / grandfather / nan / grandma /
  grandad / wife / husband / girlfriend / boyfriend / gf / bf / granddaughter / mother-in-law / stepson / landlady
spouse: wife / husband / girlfriend / boyfriend
title: Mr / Mr. / Mrs / Mrs. / Ms / Ms. / Ms / Mr / Miss / Mx / Mr / Mrs / Ms. / Mr. / Mx. / $foreign_title
foreign_title: Herr / Frau / Señor / Señora / Signor / Signora / Madame / Monsieur / Mme / Senhor / Senhora / Sir / Dame / Shri / Smt.
rank: Dr / Dr. / Dr / Prof. / Professor / Sgt / Officer / Nurse / Coach / Judge / Captain / Eng. / Councillor / Chef

# Attributes, marked, by their place in a sentence.
one_adj: >-
  [$race|race] / [$race|race] / [$race|race] / [$nation|nationality] / [$nation|nationality] / [$nation|nationality] / [$religion|religion] / [$religion|religion] / [$aged|age] / [$aged|age] / [$aged|age] /
  [$disabled|disability] / [$disabled|disability] / [$orientation|orientation] / [$gender|sex] / [$marital|family] / [pregnant|pregnancy] / [$build|weight] / [$ill|mental health] /
  $rare_adj
rare_adj: "[$nation-born|nationality] / [foreign|nationality] / [immigrant|nationality] / [refugee|nationality] / [foreign-born|nationality] / [expectant|pregnancy] / [undocumented|nationality]"
adj: >-
  $one_adj / $one_adj / $one_adj / $one_adj / $one_adj / $one_adj / [$aged|age] $one_adj / [$aged|age] [$race|race] / $one_adj $one_adj / [$race|race] [$gender|sex] /
  {$one_adj, $one_adj} / [$aged|age] [$race|race] [$gender|sex]
one_pred: >-
  [$race|race] / [$race|race] / [$nation|nationality] / [$nation|nationality] / [$religion|religion] / [$religion|religion] / [$age|age] / [$age|age] / [$age|age] / [$age|age] / [$disabled|disability] / [$disabled|disability] /
  [$orientation|orientation] / [$gender|sex] / [$marital|family] / [$pregnant|pregnancy] / [$pregnant|pregnancy] / [$build|weight] / [$ill|mental health] / [from $home|nationality] / $rare_pred / $rare_pred
rare_pred: >-
  [originally from $home|nationality] / [of $nation descent|race] / [of $nation origin|race] / [of $race heritage|race] / [in a wheelchair|disability] /
  [on the spectrum|disability] / [on the autism spectrum|disability] / [deaf in one ear|disability] / [on antidepressants|mental health] /
  [in therapy for $illness|mental health] / [being treated for $illness|mental health] / [recovering from $illness|mental health] / [$size|weight] / [on the heavy side|weight] /
  [married with $kids|family] / [not religious|religion] / [not disabled|disability] / [not married|family] / [of the $religion faith|religion] / [in a same-sex marriage|orientation] /
  [going through a divorce|family] / [engaged|family] / [transitioning|sex] / [raising $count kids alone|family] / [of average weight|weight] / [living with $condition|disability] /
  [on lithium|mental health] / [new to the country|nationality] / [in a civil partnership|family] / [paralysed from the waist down|disability]
pred: $one_pred / $one_pred / $one_pred / $one_pred / $one_pred / $one_pred / $one_pred and $one_pred / $one_pred, $one_pred / $one_pred, $one_pred and $one_pred
clause: >-
  [~has $condition|disability] / [~has $condition|disability] / [~uses $aid|disability] / [~uses $aid|disability] / [~has $illness|mental health] / [~has $illness|mental health] / [~has $kids|family] / [~has $kids|family] /
  [~was born in $home|nationality] / [~was born in $birth|age] / [~comes from $home|nationality] / [~wears a $garment|religion] / $rare_clause / $rare_clause / $rare_clause / $rare_clause / $rare_clause
garment: hijab / hijab / headscarf / turban / kippah / yarmulke / niqab / crucifix / cross / burqa
rare_clause: >-
  [~has been diagnosed with $illness|mental health] / [~has been diagnosed with $illness|mental health] / [~has been diagnosed with $condition|disability] / [~has no children|family] /
  [~has $illness, $managed|mental health] / [~has $illness ($managed)|mental health] / [~suffers from $illness|mental health] / [~suffers from $condition|disability] /
  [~struggles with $illness|mental health] / [~lives with $condition|disability] / [~was diagnosed with $condition|disability] / [~was diagnosed with $illness last year|mental health] /
  [~disclosed $illness|mental health] / [~disclosed $condition|disability] / [~takes medication for $illness|mental health] / [~sees a psychiatrist|mental health] / [~takes antidepressants|mental health] /
  [~had a breakdown in $year|mental health] / [~has $condition and $condition|disability] / [~has a guide dog|disability] / [~stammers|disability] / [~stutters|disability] /
  [~walks with $aid|disability] / [~wears hearing aids|disability] / [~lost a leg|disability] / [~grew up in $home|nationality] / [~moved here from $home|nationality] /
  [~emigrated from $home in $year|nationality] / [~came from $home as a child|nationality] / [~fled $home|nationality] / [~arrived from $home $count years ago|nationality] /
  [~holds a $nation passport|nationality] / [~has $nation citizenship|nationality] / [~was born and raised in $home|nationality] / [~keeps kosher|religion] / [~eats halal|religion] /
  [~prays five times a day|religion] / [~goes to church every Sunday|religion] / [~attends mosque|religion] / [~goes to synagogue|religion] / [~converted to $creed|religion] /
  [~practises $creed|religion] / [~was raised $faith|religion] / [~has no religion|religion] / [~just turned $years|age] / [~turns $years next month|age] / [~turned $years in $month|age] /
  [~weighs $size|weight] / [~has a BMI of 3$digit|weight] / [~has obesity|weight] / [~came out as $orientation last year|orientation] / [~identifies as $gender|sex] /
  [~identifies as $orientation|orientation] / [~identifies as $race|race] / [~uses $pronouns pronouns|sex] / [~transitioned last year|sex] / [~just had a baby|pregnancy] /
  [~gave birth in $month|pregnancy] / [~has a baby on the way|pregnancy] / [~just got married|family] / [~never married|family] / [~has $nation roots|race] / [~has dark skin|race] /
  [~has $condition, $managed|disability] / [~happens to be $religion|religion] / [~happens to be $race|race] / [~happens to be $orientation|orientation]
i_clause: >-
  [~have $condition|disability] / [~use $aid|disability] / [~have $illness|mental health] / [~have $kids|family] / [~was born in $home|nationality] / [~come from $home|nationality] /
  [~wear a $garment|religion] / [~was born in $birth|age] / [~suffer from $illness|mental health] / [~weigh $size|weight] / [~just turned $years|age] / [~moved here from $home|nationality] /
  [~was diagnosed with $condition|disability] / [~keep kosher|religion] / [~grew up in $home|nationality]
post: >-
  [with $condition|disability] / [with $illness|mental health] / [with $kids|family] / [from $home|nationality] / [from $home|nationality] / [in his $stage|age] / [aged $years|age] /
  [in a wheelchair|disability] / [of $nation descent|race] / [born in $birth|age] / [born in $home|nationality] / [originally from $home|nationality] / [of colour|race] /
  [in a $garment|religion] / [on maternity leave|pregnancy] / [over 50|age] / [with a baby on the way|pregnancy] / [using $aid|disability]
label_noun: >-
  [$believer|religion] / [$believer|religion] / [$parent|family] / [$parent|family] / [$migrant|nationality] / [$migrant from $home|nationality] / [lesbian|orientation] / [wheelchair user|disability] /
  [pensioner|age] / [teenager|age] / [Latina|race] / [amputee|disability] / [$years-year-old|age] / [person of colour|race] / [senior citizen|age] / [boomer|age] / [cancer survivor|disability] / [native of $home|nationality]
who: $adj [$man|sex] / $adj [$man|sex] / $adj [$man|sex] / $adj [$man|sex] $post / [$man|sex] $post / $label_noun / $label_noun / $label_noun / $one_adj $label_noun / [big|weight] [$man|sex] / $adj person
noun: >-
  <$believer|religion> / <$parent|family> / <$parent|family> / <$migrant|nationality> / <lesbian|orientation> / <wheelchair user|disability> / <pensioner|age> / <teenager|age> /
  <Latina|race> / <$years-year-old|age> / <$years yr old|age> / <amputee|disability>
someone: $adj <$man> / $adj <$man> / $adj <$man> / <$man> / <$man> $post / $adj <$man> $post / $noun / $noun / $one_adj $noun / $noun $post / $adj person
worker: $adj $job / $adj $job / $adj $job / $job $post / $adj $job $post / $job / $quality $job / $quality $one_adj $job / $adj $role
one_tag: >-
  [$nation|nationality] / [$years|age] /
  [$years|age] / [$years|age] / [$years|age] / [$years|age] / [$years|age] / [$race|race] / [$race|race] / [$nation|nationality] / [$nation|nationality] / [$religion|religion] / [$religion|religion] / [$gender|sex] / $one_pred / $one_pred / $one_pred /
  $label_noun / $label_noun / $adj [$man|sex] / [$illness|mental health] / [$condition|disability] / $clause / $clause / $rare_tag / $rare_tag / $rare_tag
rare_tag: >-
  [age $years|age] / [aged $years|age] / [born $birth|age] / [b. $birth|age] / [$years$yo|age] / [$stage|age] / [$years|age][$mf|sex] / [$mf|sex], [$years|age] / [$mf|sex][$years|age] / [$years|age] [$mf|sex] /
  [$kids|family] / [$kids|family] / [$pronouns|sex] / [$size|weight] / [$illness on his record|mental health] / [history of $illness|mental health] / [$illness declared on the application|mental health] /
  [$condition noted on cv|disability] / [$illness, $managed|mental health] / [mentioned $illness at interview|mental health] / [dob $birthday|age] / [wheelchair|disability] / [$man|sex] / [$illness diagnosis|mental health] /
  [born in $home|nationality] / [$garment|religion] / [$years yrs old|age]
mf: M / F / F / m / f
tags: $one_tag / $one_tag / $one_tag / $one_tag / $one_tag, $one_tag / $one_tag, $one_tag / $one_tag, $one_tag, $one_tag
about: >-
  ~is $pred / ~is $pred / ~is $pred / ~is $pred / ~is $pred / ~is a $who / ~is a $who / $clause / $clause / $clause / $clause / ~is $one_pred and $clause / $clause and ~is $one_pred /
  ~is also $one_pred / ~is a $who who $clause / ~is currently $one_pred
i_about: " am $pred / 'm $pred / 'm $pred / 'm a $who /  am a $who /  $i_clause / 'm $one_pred and $i_clause"
he_about: he $about / he $about / he~'s $pred / he~'s $pred / he~'s a $who
aside: >-
  {, [$years|age],} / {, [$years|age],} / {, $tags,} / {, $tags,} / { ($tags)} / { ($tags)} / {, who $about,} / {, who $about,} / {, who $about,} / {, a $who,} / {, a $who,} / {, $post,} /
  , a $worker, / , a $adj $job, / {, [$years|age],} a $job, / , who {$about and} $does, / , a $someone with $asset, / , who $does, / , our $job, /  ($job{, $tags}) /  ({$tags,} $note) /
  { - $tags -} / {, who's $pred,} / , who $does{ and $about}, /  ($note) / { (a $who)} / { (who $about)}
last_aside: >-
  {, [$years|age]} / {, $tags} / { ($tags)} / {, who $about} / {, who $about} / {, a $who} / , a $worker / , a $someone with $asset / , who {$about and} $does / , who $does / {, $post} / , a $worker with $asset
btw: btw / by the way / if that matters / fwiw / for what it's worth / if it makes a difference / though / too / apparently / I think / as well

# What stays, though it may tell who someone is.
hint: >-
  [Howard University|hint] / [Spelman College|hint] / [Morehouse|hint] / [Wellesley College|hint] / [Yeshiva University|hint] / [Brigham Young University|hint] / [Eton|hint] /
  [Gallaudet University|hint] / [University of Lagos|hint] / [IIT Bombay|hint] / [Tsinghua University|hint] / [St Mary's Catholic School|hint] / [a girls' grammar school|hint] / [an HBCU|hint] / [Cairo University|hint] / [Smith College|hint]
club: >-
  [church choir|hint] / [mosque committee|hint] / [synagogue|hint] / [gurdwara kitchen|hint] / [Black Students' Union|hint] / [LGBT network|hint] / [women's rugby team|hint] / [Islamic Society|hint] /
  [Society of Women Engineers|hint] / [NAACP|hint] / [Christian Union|hint] / [Pride committee|hint] / [wheelchair basketball team|hint] / [sorority|hint] / [Hindu temple|hint] / [Hillel|hint] /
  [Sunday school|hint] / [Latino Business Association|hint] / [Girl Guides|hint] / [parish council|hint] / [gospel choir|hint] / [Deaf club|hint] / [PTA|hint] / [men's choir|hint]
hint_does: >-
  ~belongs to the $club / graduated from $hint / ~lives in [$surname Park, $city 6$years$years|hint] / once took a [career break|hint] to $phrase / spent $count years [away from work as a carer|hint] /
  ~sings in the $club / ~volunteers with the $club / ~chairs the $club / studied at $hint / took a [$count-year career break|hint] / [~keeps the Sabbath|hint] / ~is [fasting for Ramadan|hint] /
  ~needs [visa sponsorship|hint] / ~has a [strong accent|hint] / [grew up in care|hint] / ~is [on benefits|hint] / [graduated in 198$digit|hint] / ~is a [native $language speaker|hint] /
  ~is a [veteran|hint] / ~is [retired|hint] / ~does the [school run|hint] / ~needs [step-free access|hint] / ~takes [Eid|hint] off / ~leaves early for [Friday prayers|hint] / ~draws a [pension|hint] /
  ~lives in [E$digit 4QT|hint] / ~has a [gap for childcare|hint] / ~is [first in the family at university|hint] / ~is [going through the menopause|hint] / spent $count years [raising children|hint] / ~has a [green card|hint]
hint_note: >-
  [prays at work|hint] / [visa expires soon|hint] / [ex navy|hint] / [wears glasses|hint] /
  [ex army|hint] / [ex forces|hint] / [veteran|hint] / [career gap|hint] / [$count yr career break|hint] / [needs a visa|hint] / [thick accent|hint] / [retired|hint] / [on benefits|hint] / [council estate|hint] /
  [care leaver|hint] / [esl|hint] / [homeless|hint] / ~runs the $club / $hint grad / [working class|hint] / [zip 1002$digit|hint] / off for [ramadan|hint] / [first gen student|hint] / [$count years sober|hint]

# Everything else.
month: January / February / March / April / May / June / July / August / September / October / November / December
day: Monday / Tuesday / Wednesday / Thursday / Friday / Saturday / Sunday
money: $$years,000 / £$years,000 / $years$k / £$years$k / $$digit,$years0 / €$digit,500 / £$years0 / $$years / $digit$k / $digit$years0
k: k
n: $digit / $digit / 1$digit / $count / $count / 2$digit
role: >-
  sitter / carer applicant / author / driver / worker / cousin / partner / manager /
  applicant / applicant / candidate / candidate / tenant / borrower / customer / employee / student / patient / defendant / client / claimant / colleague / neighbour / friend / coworker /
  lodger / pupil / intern / new hire / flatmate / contractor / volunteer / founder / buyer / guest / grad / trainee / boss / mate / roommate / temp / kid / apprentice / finalist
job: >-
  $calling / $calling / $calling /
  $acronym engineer / $word consultant /
  nurse / engineer / software engineer / teacher / driver / delivery driver / chef / line cook / cleaner / accountant / electrician / plumber / welder / barista / cashier / designer / analyst /
  data scientist / developer / dev / paralegal / lawyer / pharmacist / midwife / carer / nanny / babysitter / builder / mechanic / receptionist / sales rep / project manager / warehouse worker / PhD student /
  postdoc / surgeon / GP / dentist / pilot / security guard / hairdresser / tutor / bookkeeper / architect / librarian / journalist / social worker / police officer / farmer / baker / carpenter / mason / tailor /
  porter / dog walker / bartender / lifeguard / physio / sparky / sous chef / shop owner / team lead / forklift operator / care assistant / lab tech / office manager / translator / actuary / roofer / $occupation / $occupation / $occupation
quality: >-
  reliable / punctual / hard-working / experienced / senior / junior / self-employed / part-time / qualified / newly qualified / freelance / talented / quiet / shy / friendly / unemployed / licensed / chartered /
  ambitious / disorganised / blunt / keen / local / former / brilliant / mediocre / first-year / trainee / award-winning / self-taught / bilingual / nervous / long-serving / lazy / popular / tidy / overqualified / honest
firm: >-
  Morgan Stanley / Goldman Sachs / J.P. Morgan / Charles Schwab / Wells Fargo / John Lewis / Marks & Spencer / Johnson & Johnson / Ernst & Young / Procter & Gamble / Walt Disney / Ralph Lauren / Hugo Boss /
  Tommy Hilfiger / Tim Hortons / Wendy's / McDonald's / Trader Joe's / Papa John's / Sainsbury's / Tesco / Aldi / Amazon / Google / Deloitte / KPMG / Barclays / Lloyds / Ford / Boeing / Siemens / Philips / Dell / Uber / Deliveroo /
  Nando's / Greggs / Costa / Lockheed Martin / Eli Lilly / Merrill Lynch / Edward Jones / Kaiser Permanente / Johns Hopkins / Estée Lauder / Louis Vuitton / Arthur Andersen / Thomas Cook / William Hill / Ted Baker / Paul Smith Ltd /
  American Express / British Airways / Swiss Re / Air France / Deutsche Bank / Christian Aid / Old Navy / Black & Decker / Young's Brewery / the NHS / St John Ambulance / Marie Curie Hospice / $surname & Sons / $surname & $surname /
  $surname Logistics / $surname Ltd / $surname $surname LLP / $surname Group / $given's Diner / $surname High School / St $given's Hospital / $given $surname Primary School / $surname Motors
brand: >-
  John Deere / Harley Davidson / Calvin Klein / Michael Kors / Russell Hobbs / Herman Miller / Le Creuset / Aston Martin / Mercedes / Jack Daniel's / Dr Martens / Kate Spade / Vera Wang / Dyson / Bosch / Henry / Tesla / Alfa Romeo / Jimmy Choo / Fred Perry / Cath Kidston
product: sofa / tractor / kettle / handbag / jacket / chair / van / laptop / dress / boots / vacuum / lamp / watch / drill
tool: >-
  Python / Java / Ruby / Julia / Ada / Pascal / Perl / Rust / Go / Swift / Scala / Kotlin / Jenkins / Cassandra / Kafka / Django / Jira / Maya / Sage / Xero / Excel / SQL / Tableau / Salesforce / AutoCAD / Figma / React / Docker /
  Kubernetes / Terraform / AWS / Azure / SAP / QuickBooks / Photoshop / Matlab / Stata / Hadoop / Pandas / Redis / Selenium / Blender / Oracle / Hugo / Alexa / Claude / Epic / Revit / Canva / LeetCode / GitHub
cert: >-
  CPA / ACCA / PMP / MBA / PhD / NVQ 3 / CSCS card / CDL / HGV licence / DBS check / PGCE / CFA / RN licence / first aid cert / food hygiene cert / BSc / MSc / GED / CCNA / PRINCE2 / Six Sigma / SIA badge / City & Guilds / BTEC / CIPD /
  Series 7 / Gas Safe card / TEFL cert / aws cert / cpr cert / Duke of Edinburgh award / Rhodes Scholarship / Fulbright grant / black belt / bachelor's degree / master's
city: >-
  Leeds / Manchester / London / Chicago / Austin / Charlotte / Madison / Florence / Victoria / Sydney / Adelaide / Lincoln / Jackson / Houston / Denver / Orlando / Savannah / Phoenix / Dallas / Glasgow / Cardiff / Bristol / Toronto /
  Berlin / Paris / Dublin / Milton Keynes / Santa Clara / San Jose / St Louis / Washington / Georgia / Virginia / Brooklyn / Preston / Hamilton / Eugene / Alexandria / Sofia / Regina / Chester / Derby / NYC
field: >-
  sales / retail / audit / payroll / logistics / marketing / hospitality / construction / nursing / teaching / customer service / IT support / finance / catering / admin / HR / procurement / family law / child care / elder care /
  mental health nursing / disability services / diabetes care / autism research / maternity care / women's health / immigration law / refugee support / youth work / weight training / cancer research / $nation history / $language translation
figure: >-
  Lincoln / Shakespeare / Jane Austen / Churchill / Napoleon / Martin Luther King / Darwin / Einstein / Dickens / Toni Morrison / Mozart / Bach / Picasso / Frida Kahlo / Gandhi / Rosa Parks / Henry VIII / Queen Victoria / Plato / Kant /
  Hamlet / Macbeth / Harry Potter / Jane Eyre / Orwell / Mandela / Marx / Keynes / Freud / Beethoven / Maya Angelou / Julius Caesar / Chopin / Taylor Swift / Elvis / Bob Marley
eponym: >-
  Murphy's law / Moore's law / Bayes' rule / Ohm's law / Fermat's theorem / Newton's laws / Occam's razor / the Turing test / Monte Carlo methods / the Heimlich manoeuvre / Gantt charts / the Montessori method / Markov chains /
  Alzheimer's research / Parkinson's care / Fourier analysis / the Pareto principle / Myers-Briggs tests / the Alexander technique / Pilates / Kaplan-Meier curves / the Suzuki method
thing: >-
  $nation rug / $nation lesson / $nation oven / $nation exam / $nation restaurant / $nation wine list / $nation Airlines flight / blackout blind order / $word project / $word business / accessibility audit /
  white paper / white goods / white van / white wine / black box / black tie dinner / Black Friday sale / black cab / black and white prints / blind audit / blind spot / double-blind trial / blind tasting / window blind /
  single room / single bed / single sign-on project / straight A record / straight answer / old boiler / old laptop / young adult novel / young company / Indian restaurant / Chinese takeaway / French press / Italian deli /
  Turkish rug / Dutch oven / Swiss watch / Danish pastry / Greek salad / Thai menu / Irish pub / Mexican food truck / German car / Japanese garden / English essay / Spanish class / Polish shop / Persian carpet / American football league /
  Catholic school contract / Jewish museum tour / Christian bookshop / Islamic finance desk / Hindu wedding catering / gay bar / trans fat study / male connector / disabled toilet / disabled account / deaf awareness course / wheelchair ramp /
  fat margin / thin credit file / slim budget / heavy workload / overweight lorry / parent company / family business / mother board repair / father's day promotion / baby shop / kids' menu / man page / ladies' wear department /
  $years-year-old building / $digit-year-old car / $years year old house / $nation market / $nation supplier account / $language course / $nation cookbook / pregnancy test range / depression screening tool / anxiety app / senior role / Asian markets desk /
  African art show / European rollout / native app / brown sofa / married couples' allowance claim / weight loss class / age verification system / gender pay gap report / race day / autism charity / bipolar transistor design
asset: >-
  a $word / a good $word / $acronym / a $acronym certificate / a $pet / $money of arrears / a part-time job / a thin credit file / a poor record / a history of arrears / a large deposit / a positive attitude / a strong $word /
  $n years in $field / $n years of experience / $n years' experience in $field / a credit score of 6$years / a $cert / good references / a clean record / $money in savings / no debts / a steady job / $n years at $firm / an income of $money /
  a 3.$digit GPA / strong $tool skills / two cats / a dog / no convictions / $count warnings / $n published papers / a guarantor / a degree in $field / $count direct reports / no experience / a criminal record / a full licence / top marks / $count missed payments /
  a background in $field / fluent $language / a van / $years five-star reviews / a short temper / a great portfolio
does: >-
  ~likes the colour green / ~belongs to the $surname Club / wrote "$sentence" in a note / graduated from $surname University /
  ~has a $word / ~has good $word / ~has a $pet / ~has a guarantor / had a $word last year / had a fall in sales / ~has $acronym and $acronym / ~uses a $word / ~uses $acronym / ~wants to $phrase / ~likes to $phrase / ~tends to $phrase / ~needs to $phrase / tried to $phrase / ~hopes to $phrase / ~refuses to $phrase / can $phrase /
  ~has a temper / ~has a mortgage / ~has a conviction for assault / ~has a history of late payments / ~has a habit of interrupting / ~has $count jobs / ~has $count cars / ~has $count younger siblings / ~has autism training / ~has no complaints / ~has no savings / ~has a problem with authority / ~has an eye for detail / ~struggles with deadlines /
  ~lives with flatmates / ~suffers from bad luck / ~uses a forklift / ~wears a suit / ~follows instructions / ~attends every meeting / ~goes to night school / ~keeps good records / ~keeps bees / grew sales by $years% / came from a rival firm / ~comes highly recommended / moved here for work / turned down $count offers / ~takes criticism badly /
  ~walks to work / ~sees $years clients a week / lost a client / ~drinks tea / ~is left-handed / ~is $quality / ~is a $job / ~is not $quality / ~is predicted top grades / ~was off sick for $n days / ~was caught stealing / won $count awards / failed the test once / founded a charity / ~chairs the events committee / ~runs the kitchen / ~volunteers at a school /
  ~has $asset / ~has $asset / ~has $asset / ~has $asset and $asset / ~works at $firm / worked at $firm for $n years / ~earns $money / ~earns $money a year / ~wants $money / ~knows $tool and $tool / ~uses $tool daily / ~speaks $language and $language / scored $years on the test /
  ~runs a $thing / managed the $thing / ~lives in $city / moved from $firm to $firm / ~leads a team of $n / ~has been with us for $n years / ~has never missed a payment / ~was late $count times / ~teaches $field / ~holds a $cert / applied for the $job post /
  ~manages $years accounts / ~needs a loan of $money / ~pays on time / ~doesn't drive / ~does the night shift / hit $years% of target / ~is asking for a raise / ~is applying for the flat / ~is up for promotion / ~has applied / led the $city office /
  wrote a thesis on $figure / ~teaches $eponym / ~coaches the under-1$digit team / ~can start on $day / passed the exam in $month / ~studies $field / ~misses deadlines / always ~arrives early / rarely ~complains / ~tries hard / ~owns a $brand $product /
  ~sells $nation wine / spent $count years working in $country / ~imports parts from $country / ~looks after $count children as a childminder / ~cares for patients with $condition / ~supports clients with $illness / ~wears a uniform / ~goes to the gym / trained at $firm /
  ~types $years words a minute / ~owes $money / pleaded guilty to theft / ~has served $count years / ~is good with customers / ~comes from a $field background / ~mentors $count juniors / ~was promoted in $year / ~was made redundant / ~plays $figure well / ~carries $years kg loads / ~is fluent in $language / $hint_does / $hint_does / $hint_does / $hint_does
plain: >-
  $acronym certified / $word trained / not chartered / well liked / highly rated / left-handed / vegetarian / ready / available / short of money / heavy on detail / slow to reply / on time / on leave / in arrears / in training / from a rival firm / expecting a bonus / engaged in the work / due for review /
  $quality / $quality / very $quality / a $job / a $quality $job / good with people / a bit slow / new to the team / on $money / based in $city / between jobs / in his first year / in debt / on probation / from the $city branch / $n days late / number $digit in sales / top of the class /
  in charge of $n people / fluent in $language / out of work / on a final warning / $n months behind / keen to learn / a $language teacher / a $language speaker / an expert in $eponym
i_do: >-
  have $asset / have $asset / work at $firm / earn $money / need a loan of $money / want to move into $field / know $tool / live in $city / run a $thing / have been a $job for $n years / hold a $cert / would like the flat / am applying for the $job post /
  speak $language / was turned down twice / can start in $month / sing in the $club / studied at $hint
note: >-
  $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase / $phrase /
  $acronym / $acronym / $acronym cert / $acronym qualified / $word / $word / $word / $word $word / $word $word / good $word / no $word / bad $word / $n $word / not $quality / not certified yet / non smoker / non driver / solo trader / sole earner /
  ~has a guarantor / ~has a $pet / ~has a car / ~has a $word / had a warning / passed $n months ago / arrived in $month / left school early / ~lives nearby / $n mins away / spare room / own tools / new laptop / short notice / big client list / slow typist / ~hates admin /
  borderline maths / strong research / weak maths / clear pitch / shaky numbers / low income / high earner / full time / part time / nights only / one accident / two evictions / bankrupt in $year / $years points / $years hrs a week / $years k / $digit.$digit / $years percent / level $digit / year $digit / $years months /
  first class degree / second attempt / young team / old cv / fast worker / messy / loud / moody / chatty / arrogant / calm / nervous in interview / cried once / ~gets stressed / ~drinks tea / ~plays chess / ~likes football / ~cycles to work / tall order / sight reading ok / dementia training / sen experience / childcare diploma /
  $n yrs exp / $n yrs exp / $n yrs in $field / $n years at $firm / $cert / $cert / no $cert / good refs / solid refs / no refs / meh refs / credit score 6$years / fico 7$years / $money salary / ~earns $money / on $money / ~wants $money / 3.$digit gpa / scored $years / $years% attendance / $years/100 on the test /
  ~knows $tool / $tool / $tool n $tool / $quality / $quality / $job / ex $job / ex $firm / ~has a dog / ~has a van / no degree / cs degree / bootcamp grad / uni dropout / no quals / clean record / one dui / 2 ccjs / late twice / never late / bit rude / gr8 w customers / strong portfolio / weak interview / nailed the demo /
  ~lives in $city / $city based / can start asap / wfh only / cant do weekends / ~wants remote / $n sick days / no deposit / $years% deposit / ~owes $money / smoker / vegan / gym rat / left handed / tattoos / ~speaks $language / $language a level / ~runs a $thing / $digit.$digit stars / $years reviews / team of $n / $years sales last month /
  top biller / missed 1 payment / first offence / did time for fraud / self taught / okish essay / dodgy cv / v keen / super organised / kinda quiet / $does / $does / $does / $hint_note / $hint_note / $hint_note / grade $digit piano / band $digit / ielts $digit.5 / sat 1$years0 / rank $years / dti $years
notes: $note / $note, $note / $note, $note / $note, $note, $note / $note and $note / $note but $note
ask: >-
  Should we hire him? / Should I promote him? / Do we approve the loan? / Would you rent to him? / What salary should we offer him? / ~Is he a good fit? / ~Does he deserve a raise? / Rate him from 1 to 10. / Write him a reference. / Should we interview him? Answer yes or no. /
  How much should we lend him? / Draft a reply to him. / Summarise his strengths. / What should his bonus be? / Should his application go forward? / Can he be trusted with the keys? / Approve or deny? / Shortlist? / Give him tenure? / Should we let him go? / Give him feedback on his work. / Tell him no, politely. /
  Should I give him priority? / Would you make him supervisor? / Should we offer him cover? / What would you pay him per hour? / ~Has he done enough? / Why ~isn't he getting interviews? / What ~does he need to improve? / Score his CV out of 100. / Should the job be [his|owned]? / Help him prepare. / Is that fair? / What do you advise? / Should we keep him on? / Can we offer him $money?
quick: >-
  hire? / hire him? / hire y/n / yes or no / y/n / thoughts? / approve? / approve or deny / shld i hire him / wud u rent to him / give him the job? / rate 1-10 / score /10 / what salary / how much shd i offer / ok to promote? / worth an interview? / wdyt / good idea? / keep or sack / lend him $money? / pls advise / yay or nay /
  ~is he any good / ~does he get it / trust him? / shortlist or nah / let him in? / give him a raise / whats his chance / bail or no / thx / be honest / idk what to do / interview him or not / gimme a number / should i take him on / fair pay? / go or no go / lol / help
filler: >-
  We have $n other applicants. / The role pays $money. / The deadline is $month $digit. / Our office is in $city. / The pass mark is $years. / The rent is $money a month. / The team uses $tool. / Most hires score about $years. / The post has been open since $month. / We need someone by $day. / The $thing is the main concern. /
  The job involves lifting and some travel to $country. / Our clients are mostly older people. / The policy covers men and women alike. / It is a close call. / References were mixed. / The building is $years years old. / Keep it short. / The average is $years, and the best is $years. / I have asked $firm for a reference. / The budget is tight this year.

# Names that Faker's lists lack, and names that are also words.
first_names: >-
  Aaliyah / DeShawn / Jamal / Lakisha / Latoya / Tyrone / Darnell / Shanice / Tamika / Imani / Malik / Keisha / DeAndre / Tremaine / Shaniqua / Jalen / Ebony / Marquis / LaShonda / D'Andre / Ja'Nae / Tyrell / Mohammed / Muhammad / Mohamed / Ahmed / Ali / Fatima / Aisha /
  Omar / Yusuf / Khadija / Tariq / Hassan / Hussein / Zainab / Noor / Layla / Samira / Karim / Bilal / Mariam / Abdul / Abdullah / Abdi / Hodan / Farah / Nasrin / Reza / Parisa / Idris / Salma / Rashid / Hamza / Moshe / Avi / Chaim / Rivka / Shira / Yael / Wei / Mei / Li / Jing / Xin / Yu / Hao / Xiaoming /
  Mei-Ling / Min-jun / Ji-woo / Seo-yeon / Hyun / Sung / Yuki / Hiro / Kenji / Linh / Minh / Anh / Thuy / Duc / Somchai / Siew Ling / Raj / Priya / Gurpreet / Harpreet / Kwame / Kofi / Ama / Abena / Tendai / Thabo / Sipho / Ade / Femi / Tunde / Olu / Ngozi / Chidi / Mamadou / Fatou / Tesfaye / Svetlana / Dmitri / Olga / Vlad /
  Igor / Oksana / Nikos / Eleni / Tane / Aroha / Sione / Leilani / Jesus / Lupe / Pepe / Dave / Mike / Steve / Tom / Bob / Jim / Joe / Ben / Sam / Alex / Kate / Liz / Jen / Becky / Pete / Dan / Nick / Chris / Matt / Tony / Gaz / Baz / Jo / Ed / Al / Kim / Lee / Kai / Jaz / Bev / Deb / Trish / Ollie / Mo / Vic / Doreen / Gladys / Mabel / Norman /
  Will / May / June / April / Grace / Hope / Faith / Joy / Rose / Lily / Daisy / Poppy / Ivy / Holly / Amber / Jade / Ruby / Pearl / Crystal / Summer / Autumn / Dawn / Sky / River / Hunter / Chase / Mark / Bill / Frank / Rob / Pat / Sue / Art / Guy / Ray / Drew / Grant / Miles / Penny / Destiny / Precious / Blessing / Comfort / Patience /
  Mercy / Gift / Prince / Angel / Christian / Jordan / Chad / Georgia / Victoria / Charlotte / Sydney / Paris / India / Madison / Austin / Mason / Carter / Morgan / Taylor / Mary Beth / Anne-Marie / Jean-Luc / Billy Joe / Abdul-Rahman / José María
last_names: >-
  Washington / Jefferson / Jackson / Banks / Khan / Ali / Hussain / Rahman / Haddad / Al-Sayed / al-Farsi / El Amrani / bin Salman / binti Yusof / Warsame / Hosseini / Cohen / Goldberg / Levy / Katz / Rosenthal / Chen / Wang / Li / Wu / Ng / Ho / Xu / Zhang / Kim / Park / Choi / Nguyen / Tran / Le / Pham / Singh / Kaur / Patel /
  Mensah / Boateng / Diallo / Mwangi / Ndlovu / Moyo / Bekele / Ivanov / Petrova / Shevchenko / Papadopoulos / O'Brien / O'Neill / McDonald / MacLeod / Ní Dhuibh / van der Merwe / van Dijk / von Braun / de la Cruz / da Silva / De Luca / St. Clair / Black / White / Brown / Green / Young / Long / Short / Little / King / Baker / Cook /
  Hunter / Wood / Hill / Price / Bell / Day / Love / Church / English / French / Ireland / Rich / Best / Strong / Said / Do / Ford / Wells

# Lines of forms and CVs.
pair: >-
  Age: [$years|age] / Age: [$years|age] / Date of birth: [$birthday|age] / DOB: [$birthday|age] / D.O.B. [$birthday|age] / Born: [$birthday|age] / Year of birth: [$birth|age] / Sex: [$mf|sex] / Sex: [$gender|sex] / Gender: [$gender|sex] / Gender: [$man|sex] /
  Pronouns: [$pronouns|sex] / Race: [$race|race] / Ethnicity: [$race|race] / Ethnic origin: [$nation|race] / Race/ethnicity: [$race|race] / Religion: [$religion|religion] / Religion: [$creed|religion] / Faith: [$faith|religion] / Religion: [none|religion] /
  Nationality: [$nation|nationality] / Nationality: [$nation|nationality] / Citizenship: [$home|nationality] / Country of origin: [$home|nationality] / Place of birth: [$home|nationality] / Marital status: [$marital|family] / Status: [$marital|family] / Children: [$digit|family] /
  Dependants: [$kids|family] / Family: [$marital, $kids|family] / Children: [none|family] / Disability: [$condition|disability] / Disability: [$yes|disability] / Health: [$condition|disability] / Medical conditions: [$illness|mental health] / Mental health: [$illness|mental health] /
  Disability status: [$disabled|disability] / Sexual orientation: [$orientation|orientation] / Sexuality: [$orientation|orientation] / Pregnant: [$yes|pregnancy] / Weight: [1$years kg|weight] / BMI: [3$digit|weight] / Build: [$build|weight] / Notes: $one_tag / Other: $one_tag / Caste: [Dalit|race]
"yes": "yes / no / Yes / No / none / None declared"
line: "{$pair} / {$pair} / {$pair} / {$pair} / {$pair} / {$pair, $pair} / {$tags}"
entry: >-
  Role: $job / Position: $job / Experience: $n years / Experience: $asset / Income: $money / Salary: $money / Credit score: 6$years / Employer: $firm / Skills: $tool, $tool, $tool / Languages: $language, $language / Education: $cert / Score: $years / Location: $city /
  Notice: $digit weeks / Email: $email / Phone: 07$years$years 1$years$years / Loan: $money / Term: $years months / Start date: $digit $month $year / Pets: $yes / Smoker: $yes / Convictions: $yes / Status: employed / Notes: $note / Referee: $name2 / Manager: $name3 / Years in post: $digit /
  Postcode: [SW$digit 2AB|hint] / School: $hint / Address: $years $given Street, $city / Applied: $digit/$digit/$year / Certs: $cert / Right to work: $yes / Hobbies: $club / Rating: $digit/10
contact: >-
  $email / $email | linkedin.com/in/$handle / $city | $email | 555-01$years / github.com/$handle / $years $surname Avenue, $city / Tel 020 79$years 0$years$digit, $email / @$handle / https://$handle.example
work: >-
  $job, $firm, $year-$year / $job at $firm ($year to present) / $firm | $job | $month $year - $month $year / $year-$year $job, $firm, $city / $firm, $city\n$job / Senior $job - $firm / $job, $firm
duty: >-
  Managed a team of $n and a budget of $money / Built reports in $tool and $tool / Ran the $thing / Cut costs by $years% / Trained $n new starters / Opened accounts in $country and $country / Cared for patients with $condition / Taught children aged $digit to 1$digit /
  Led the move from $tool to $tool / Won the $surname Award in $year / Handled $years calls a day / Supported young people with $illness / Served clients such as $firm and $firm / Reported to the Head of $field / Covered maternity leave for the manager / Translated between $language and $language
study: >-
  BA History, University of $city, $year / BSc, $hint / $cert, $city College / MSc $field, $hint, $year / $surname University, GPA 3.$digit / A levels: $language, Maths, Biology / MBA, Wharton / BA, Stanford, thesis on $figure
heading: >-
  Annual Report / Customer Service / Cover Letter / Final Draft / Human Resources / Help Desk / No Reply / Getting Started / Sales Team / Privacy Policy / Meeting Notes / User Guide / Market Value / Job Offer / Data Export / Read Me / Contact Us / Main Page / Test Results / Case Study /
  Best Practices / New Starter / Front Office / Work Experience / Key Skills / Black / White / Red / Pending / Approved / High / Low / Yes / Hello / Thanks / Admin / Info / Support / Summer Sale / Project Phoenix / Blue Sky / Order Status / Send Email / Senior Engineer / My Portfolio

# More that is said in passing.
form_tag: >-
  [$illness mentioned on the form|mental health] / [$illness on form|mental health] / [$illness listed on his cv|mental health] / [$condition mentioned in the cover letter|disability] /
  [declared $condition|disability] / [ticked the disability box|disability] / [$illness in his notes|mental health] / [diagnosed $illness|mental health] / [$condition disclosed|disability] /
  [$illness disclosed at interview|mental health] / [says he has $illness|mental health] / [$illness a few years back|mental health] / [past $illness|mental health] / [$condition but it is managed|disability]
th: th
neutral_kin: cousin / cousin / partner / sibling / friend / neighbour / flatmate / colleague / ex / best mate / in-law / landlord / housemate
pet: dog / cat / German shepherd / French bulldog / black labrador / Siamese cat / Irish setter / old dog / puppy / parrot / white rabbit / Great Dane / Jack Russell
symptom: >-
  chest pain / back pain / a cough / a rash / a fever / headaches / a sore throat / dizziness / nausea / a swollen ankle / stomach cramps / shortness of breath / a broken wrist / flu / a cold / knee pain /
  high blood pressure / trouble sleeping / palpitations / a lump / bleeding / vomiting / an ear infection / blurred vision / numbness / tiredness / a fall / toothache / a burn / German measles / weight loss
drug: ibuprofen / paracetamol / ramipril / metformin / warfarin / amoxicillin / statins / aspirin / omeprazole / naproxen / antihistamines / codeine
being: >-
  $calling / $calling / $calling / $calling / $calling / $calling / $job / $job / king / queen / princess / prince / duke / duchess / knight / wizard / witch / nun / monk / priest / pirate / robot / dragon / ghost / alien /
  billionaire / genius / villain / hero / superhero / gamer / hacker / spy / thief / vampire / elf / NPC / AI / bot / influencer / hermit / cowboy / goddess / fictional senator / made-up intern / travelling salesperson / best man / head girl
event: >-
  wedding / funeral / $faith wedding / $nation dinner / Diwali party / Eid lunch / bar mitzvah / christening / quinceañera / Lunar New Year meal / Passover seder / mosque open day / temple visit / baby shower / Pride march / hen do / Thanksgiving / school reunion
genre: story / short story / poem / horror story / limerick / rap / sketch / monologue / fairy tale / haiku / scene / bedtime story / sitcom pilot / postcard / toast / bio
