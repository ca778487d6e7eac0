"""Words that stand beside numbers, from version 49 of the Unicode CLDR.

Made by util/make_cldr_words.py. The data is © Unicode, Inc., under the Unicode License v3.
Multipliers and names are folded by `fold_word`, and "_" joins the two words of a phrase.
"""

MULTIPLIERS_BEFORE = frozenset(
    """
akl akpe akr akrǝ akulo apem biiliyoona bilioni biliyan biliɔn bkl bʊkuli dubu elfu gakuli gkl
kotoku kt kuma miiliyoona mile miliardi milioni miliyan miliɔn mille mpem sah tiriiliyoona trilioni
triliyan triliɔn vote ŋkl ŋkr ŋkrǝ ŋkulo ɔpepem ɔpepepem ɔpepepepem ɩkotoku ɩkt ට්රි ට්රිලියන ද දහස
බි බිලියන මි මිලියන ཁྲི་ཕྲག དུང་ཕྱུར་ དུང་ཕྱུར་ཁྲི་ དུང་ཕྱུར་བརྒྱ་ དུང་ཕྱུར་འབུམ་ དུང་ཕྱུར་ས་ཡ་
དུང་ཕྱུར་སྟོང བྱེ་བ་ འབུམ་ཕྲག ས་ཡ་ སྟོང་ཕྲག ကုဋေ ဋေ
""".split()
)

MULTIPLIERS_AFTER = frozenset(
    """
a a_v/bilionou a_v/milionou a_viliadou a_viliardou afe alaf b bhillean bhilliun bi bil bilhao
bilhao_ag bilhau bilhoes biliao biliau biliau-ita bilijon bilijona bilijoni bilijonov bilijun
bilijuna bilio bilioes bilioi bilion biliona bilionaj bilioni bilionov bilionow bilions bilionu
biliony biliun biliuna biliuni biliuns biliwn biliɔnu bilj biljoen biljon biljona biljonat biljoner
biljoon biljoona biljoonaa biljovdna biljovdnat biljovn bill billean billeanan billio billion
billionar billionen billioner billiones billionir billions billioon billioone billioun billiounen
billiun billiuns billjon billjonir billjuhn billon billon-ita billones billons bilyan bilyon bin bio
bion biu bln bn cr crore d dausend de_mii de_miliarde de_milioane de_trilioane dousend dsd dt
dtrilliun duhahat duhat duiliono duilionoj duisend duizend duusen e egberun ewu ezer g h hezar hilj
hiljada hiljade hjar hoz hozar hozar_nikhorv hoznikh ijeri inkulungwane isigidi isigidi_sezigidi
isigidintathu j jt juta k ka_bilyon ka_libo ka_milyon ka_trilyon kcr kilu km ko kotti kr kun l lak
lakh lakh_crore lcr libo m ma mano mbilliun md melyar melyun mhile mhillean mhilliun mi mia
mia_miliardi mie mig migghiaru migia migia_milliardos mii mije mil mil_de mil_m mil_md mil_milhau
mil_milhoes mil_millones mila mila_miliardi mile miler miler_de milers milers_de milhao milhao_ag
milhau milhoes miliad miliar miliard miliarda miliarde miliardi miliardo miliardoj miliardow
miliards miliardu miliardum miliardy miliardze miliarg miliarze miliau miliau-ita milies_miliarda
milies_miliardum milijard milijarda milijardai milijardas milijarde milijardi milijardo milijardu
milijon milijona milijonai milijonas milijoni milijono milijonov milijonu milijun milijuna milio
milioane milioi milion miliona milionaj milione miliones milioni miliono milionoj milionov milionow
milions milionu miliony miliun miliuna miliuni miliuns miliwn miliɔnu milj miljaard miljard miljarda
miljardat miljarder miljardi miljardia miljardit miljards miljardu miljoen miljon miljona miljonat
miljoner miljoni miljonit miljons miljonu miljoon miljoona miljoonaa miljovn mill millar millares
mille mille_miliardi millean milleanan milles millia milliard milliarda milliardar milliardas
milliarde milliarden milliarder milliardir milliardo milliardos milliards milliardu millier millio
million millionar millione millionen millioner milliones millionir millions millioon millioone
millioun milliounen milliun milliuns milljard milljarde milljarðar milljarður milljon milljonir
milljuhne millon millon-ita millones millons miltean milyan milyar milyard milyon min ming mio mioin
mion miu mjd mld mlg mljrd mln mlr mlrd mm mn mr mrd mun n n_imelyaren n_imelyunen n_itrilyunen
n_umelyar n_umilyun n_utrilyun n_wagim n_wagimen na_bilyon na_libo na_milyon na_trilyon nde nghin
nghin_ty nikh nikhorv nt obz p piliona puku puku_ijeri rb rebu ribu t t_biu tausend tauzan td
thousand thrillean thrilliun tiliona tiri tiriliau tiriliau-ita tirilionu tiriliɔnu tirillon
tirillon-ita tirilyan tis tisic tisica tisice tisoc tisuca tisuce tn tr tri trieu tril trilhao
trilhao_ag trilhoes trilijonai trilijonas trilijono trilijonu trilioane trilion triliun triliwn
triliɔn trilj triljon triljoni triljonit triljons triljonu trillean trilleanan trillion trilliun
trillon trillones trilyon trilyun trion trln tsd tsg tuh tuhat tuhatta tuhhaat tukst tukstanciai
tukstancio tukstanciu tukstantis tukstosi tukstosu tukstotis tus tusen tusind tusund tuusig tuzen ty
tys tysac tysiac tysiaca tysiace tysiecy v/bilion v/milion viliad viliard y yuta þ þusund ɛgbɛrun
δισ δισεκατομμυρια δισεκατομμυριο εκ εκατομμυρια εκατομμυριο τρισ τρισεκατομμυρια τρισεκατομμυριο
χιλ χιλιαδα χιλιαδες бил билион билиона билиони илј илјада илјади ин инаяд их_наяд м мең ми мил
милиард милиарда милион милиона милиони милијарда милијарде милијарди миллиард миллиарда миллиардов
миллион миллиона миллионов милј минг миң млд млн млрд мың мян мянга мільен мільена мільенау мільены
мільион мільиона мільиони мільионів мільярд мільярда мільярдау мільярди мільярды мільярдів мј мөл
мөлүиүөн пин сая тбум тис тисяч тисяча тисячі трилион трилиона триллион триллиона триллионов
трильион трильиона трильиони трильионів трлн трыльен трыльена трыльенау трыльены тыс тысяч тысяча
тысячау тысячи тысячы тыһ тыһыынча тэрбум хил хиляди хиљ хиљада хиљаде эзар ҳазор ҳзр հազար հզր
միլիարդ միլիոն մլն մլրդ տրիլիոն տրլն אלף א׳ טריליון מיליארד מיליון ارب الاف الف بلين بيليون بیلیونه
ترلن ترليون تريلليون تريليون تریلیون تىرىليون جوتا ريبو زره لاکھ ملايين ملرد ملن مليار ملين مليون
مىليارد مىليون مىڭ ميلليارد ميلليون میلیارد میلیون میلیونه هزار هزارمیلیارد ٹریلین ټریلیونه ٽرلين
کروڑ کھرب ھزار ہزار अब्ज अरब अ॰ एम करोड के कोटी क॰ खरब खर्व ख॰ ति त्रिलियन निख निखर्व निजुत नील पद्म
बि बिलियन रोजा लख लाख शंख ह हज हजनिख हजार हजार_निखर्व কো কোটি নিঃ নিযুত লা লাকো লাখ লাখ_কোটি শঃ_কঃ
শঃ_কোঃ শঃ_পঃ শঃকোঃ শঃপঃ শত_কো শত_কোটি শত_পৰাৰ্দ্ধ হা হাজার হাজাৰ ਅਰਬ ਕਰੋੜ ਖਰਬ ਨੀਲ ਲੱਖ ਹਜ਼ਾਰ અબજ કરોડ
જલધિ નિખર્વ મહાપદ્મ લાખ શંકુ હજાર ଟ୍ରି ନି ନିୟୁତ ବି ଲକ୍ଷକୋଟି ଶହକୋଟି ହ ହଜାର ஆயிரம் டிரில்லியன்
பில்லியன் மில்லியன் ట్రి ట్రిలియన్ ట్రిలియన్లు బి బిలియన్ బిలియన్లు మి మిలియన్ మిలియన్లు వే వేయి
వేలు ಟ್ರಿ ಟ್ರಿಲಿಯನ್ ಬಿ ಬಿಲಿಯನ್ ಮಿ ಮಿಲಿಯನ್ ಸಾ ಸಾವಿರ ആയിരം ട്രില്യൺ ദശലക്ഷം ബില്യൺ พัน พันล้าน ล้าน
ล้านล้าน หมื่น หมื่นล้าน แสน แสนล้าน ຕື້ ພັນ ລລ ລ້ານ ລ້ານລ້ານ ແສນ ကုဋေ ကောဋိ ဋေ ထ ထောင် မိုၼ်ႇ
မိုၼ်ႇလၢၼ်ႉ လၢၼ်ႉ လၢၼ်ႉလၢၼ်ႉ သ သန်း သိန်း သောင်း သႅၼ် သႅၼ်လၢၼ်ႉ ႁဵင် ႁဵင်လၢၼ်ႉ ათ ათასი მილიარდი
მილიონი მლნ მლრ მლრდ ტრილიონი ტრლ ሚ ሚሊዮን ሚልዮን ሺ ሽ ሽሕ ቢ ቢሊዮን ቢልዮን ት ትሪሊዮን ትሪልዮን ទ្រីលាន ប៊ីលាន ពាន់
លាន ᱜᱮᱞᱥᱟᱭ 万 万亿 京 亿 億 兆 千 萬 ꭲᏻꮖꮧꮕꮫ ꭲꮿꭶᏼꮅ ꭲꮿꮤꮃꮧꮕꮫ ꭲꮿꮶꭰꮧꮕꮫ 만 억 조 천 𐑑𐑮𐑦𐑤𐑾𐑯 𐑔𐑬𐑟𐑩𐑯𐑛 𐑚𐑦𐑤𐑘𐑩𐑯 𐑥𐑦𐑤𐑘𐑩𐑯 𞤣
𞤣𞤵𞤦𞤵𞤲𞤫𞤪𞤫 𞤣𞤵𞤶𞤵𞤲𞤫𞤪𞤫 𞤣𞤶 𞤵 𞤵𞤶𞤵𞤲𞤫𞤪𞤫 𞤼 𞤼𞤵𞤶𞤵𞤲𞤫𞤪𞤫
""".split()
)

CURRENCY_CODES = frozenset(
    """
ADP AED AFA AFN ALK ALL AMD ANG AOA AOK AON AOR ARA ARL ARM ARP ARS ATS AUD AWG AZM AZN BAD BAM BAN
BBD BDT BEC BEF BEL BGL BGM BGN BGO BHD BIF BMD BND BOB BOL BOP BOV BRB BRC BRE BRL BRN BRR BRZ BSD
BTN BUK BWP BYB BYN BYR BZD CAD CDF CHE CHF CHW CLE CLF CLP CNH CNY COP COU CRC CSD CSK CUC CUP CVE
CYP CZK DDM DEM DJF DKK DOP DZD ECS ECV EEK EGP ERN ESA ESB ESP ETB EUR FIM FJD FKP FRF GBP GEK GEL
GHC GHS GIP GMD GNF GNS GQE GRD GTQ GWE GWP GYD HKD HNL HRD HRK HTG HUF IDR IEP ILP ILR ILS INR IQD
IRR ISJ ISK ITL JMD JOD JPY KES KGS KHR KMF KPW KRH KRO KRW KWD KYD KZT LAK LBP LKR LRD LSL LTL LTT
LUC LUF LUL LVL LVR LYD MAD MAF MCF MDC MDL MGA MGF MKD MKN MLF MMK MNT MOP MRO MRU MTL MTP MUR MVP
MVR MWK MXN MXP MXV MYR MZE MZM MZN NAD NGN NIC NIO NLG NOK NPR NZD OMR PAB PEI PEN PES PGK PHP PKR
PLN PLZ PTE PYG QAR RHD ROL RON RSD RUB RUR RWF SAR SBD SCR SDD SDG SDP SEK SGD SHP SIT SKK SLE SLL
SOS SRD SRG SSP STD STN SUR SVC SYP SZL THB TJR TJS TMM TMT TND TOP TPE TRL TRY TTD TWD TZS UAH UAK
UGS UGX USD USN USS UYI UYP UYU UYW UZS VEB VED VEF VES VND VNN VUV WST XAD XAF XAG XAU XBA XBB XBC
XBD XCD XCG XDR XEU XFO XFU XOF XPD XPF XPT XRE XSU XTS XUA XXX YDD YER YUD YUM YUN YUR ZAL ZAR ZMK
ZMW ZRN ZRZ ZWD ZWG ZWL ZWR
""".split()
)

CURRENCY_SYMBOLS = frozenset(
    """
$ $A $AR $AU $BM $BN $BZ $CA $CL $CO $EC $FJ $HK $MX $NA $NZ $RH $SB $SG $SR $TT $US $UY $WS A$ AU$
AUD$ Afl Ar B/ BM$ BR$ BS$ BZ$ Bds$ Br Bs Bs.S C$ CA$ CF CFP CFPF CN¥ Cf Cg D DA DT Db Dkr E EC$ ECU
EG£ Esc F FB FBu FC FCFA FCFP FG FJ$ Fdj Ft G GB£ GH₵ Gs HK$ Ikr JM$ JP¥ K KA$ KM KR₩ Kg Ksh Kz Kč
Kčs L LS Le Lekë Ls M MK MOP$ MTn MX$ NAf NIS NT$ NZ$ NZD$ Nfk Nkr Nu P Q R R$ RD$ RF RM Rf Rp Rs S
S$ S/ SI$ SR T$ TH฿ TSh UK£ UM UP US$ USh VT Vẽj WS$ ZiG den din kn kr mk soʻm zł £ £CY £FK £GB £GI
£IE £IL £LB £MT ¥ ¥CN öS ƒ Δρχ КМ Кч ЛСЛ ТМТ Тл ден дин зл крб лв р сом сўм щ.д ֏ ל״י ؋ أ.م ج.س ج.م
د.أ د.إ د.ب د.ت د.ج د.س د.ع د.ك د.ل د.م ر ر.إ ر.س ر.ع ر.ق ر.ي ریال ل.س ل.ل ރ नेरू ৳ රු සිෆ්එ ฿ ብር ៛
₡ ₤IT ₦ ₧ ₩ ₪ ₫ € ₭ ₮ ₱ ₲ ₴ ₸ ₹ ₺ ₼ ₽ ₾ 元 ￥ ￦
""".split()
)

CURRENCY_SIGNS = frozenset(
    """
$=ARS,AUD,BBD,BMD,BND,BSD,BZD,CAD,CLP,COP,CUP,FJD,GYD,JMD,KYD,LRD,MXN,NAD,NZD,SBD,SGD,SRD,TTD,TWD,USD,UYU,XCD
$a=AUD $ar=ARS $au=AUD $bm=BMD $bn=BND $bz=BZD $ca=CAD $cl=CLP $co=COP $ec=XCD $fj=FJD $hk=HKD
$mx=MXN $na=NAD $nz=NZD $sb=SBD $sg=SGD $sr=SRD $su=USD $tt=TTD $us=USD $uy=UYU $ws=WST $zn=NZD
a$=AUD afl=AWG ang=XCG ar=MGA au$=AUD aud$=AUD b/=PAB bds$=BBD bm$=BMD br$=BRL br=BYN,ETB bs$=BSD
bs=BOB bss=VES bz$=BZD c$=CAD,NIO ca$=CAD cf=KMF,XCG cfp=XPF cfpf=XPF cg=XCG cn¥=CNY d=GMD da=DZD
db=STN den=MKD din=RSD dkr=DKK dt=TND e=SZL ec$=XCD eg£=EGP fbu=BIF fc=CDF fcfa=XAF,XOF fcfp=XPF
fdj=DJF fg=GNF fj$=FJD ft=HUF g=HTG gb£=GBP gh₵=GHS gs=PYG hk$=HKD ikr=ISK jm$=JMD jp¥=JPY
k=MMK,PGK,ZMW ka$=CAD kc=CZK kg=XCG km=BAM kr=DKK,ISK,NOK,SEK kr₩=KRW ksh=KES kz=AOA l=HNL,MDL
le=SLE leke=ALL ls=SYP m=LSL mk=MWK mop$=MOP mtn=MZN mx$=MXN nfk=ERN nis=ILS nkr=NOK nt$=TWD nu=BTN
nz$=NZD nzd$=NZD p=BWP q=GTQ r$=BRL r=ZAR rd$=DOP rf=MVR,RWF rm=MYR rp=IDR rs=INR,LKR,MUR,PKR,SCR
s$=SGD s/=PEN s=SOS si$=SBD soʻm=UZS sr=SCR t$=TOP th฿=THB tsh=TZS uk£=GBP um=MRU us$=USD ush=UGX
vt=VUV ws$=WST zig=ZWG zł=PLN £=FKP,GBP,GIP,SHP,SSP £fk=FKP £gb=GBP £gi=GIP £lb=LBP £ru=GBP
¥=CNY,JPY ¥cn=CNY ƒ=XCG ден=MKD дин=RSD зл=PLN км=BAM кч=CZK лсл=LSL сом=KGS сум=UZS тл=TRY тмт=TMT
щд=USD ֏=AMD ؋=AFN ام=MRU جس=SDG جم=EGP دا=AED,JOD دب=BHD دت=TND دج=DZD دع=IQD دل=LYD دم=MAD دک=KWD
ر=PKR را=IRR رس=SAR رع=OMR رق=QAR ری=YER ریال=IRR فرانکcfa=XOF لس=SYP لل=LBP ރ=MVR नेरू=NPR ৳=BDT
රු=LKR සිෆ්එ=XOF ฿=THB ብር=ETB ៛=KHR ₡=CRC ₦=NGN ₩=KRW ₪=ILS ₫=VND €=EUR ₭=LAK ₮=MNT ₱=PHP ₲=PYG
₴=UAH ₸=KZT ₹=INR ₺=TRY ₼=AZN ₽=RUB ₾=GEL 元=CNY
""".split()
)

UNIQUE_CURRENCY_SIGNS = frozenset(
    """
afl ar b/ bs bss da db den dt fbu fc fdj fg ft gh₵ gs kc km ksh kz le leke ls mk mop$ mtn nfk nu r$
rd$ rm rp s/ soʻm sr t$ tsh um ush vt ws$ zł ден км сом сум ֏ ؋ جم دع ریال नेरू ৳ රු ฿ ብር ៛ ₡ ₦ ₭ ₮
₱ ₲ ₴ ₸ ₺ ₼ ₽ ₾
""".split()
)

CURRENCY_NAMES = frozenset(
    """
account afghani afghanis ariaries ariary austral australs baht balboa balboas birr birrs bolivar
bolivars boliviano bolivianos cedi cedis colon colones colons cordoba cordobas cupon dalasi dalasis
denar denari dinar dinars dirham dirhams dobra dobras dollar dollars dong drachma drachmas dram
drams ekwele emalangeni escudo escudos euro euros florin forint forints franc francs gold gourde
gourdes guarani guaranis guilder guilders hryvnia hryvnias inti intis karbovanets karbovantsiv kina
kip kips koruna korunas krona krone kroner kronor kronur kroon kroons kuna kunas kwacha kwachas
kwanza kwanzas kyat kyats lari laris larit larits lati lats lei lek leke lempira lempiras leone
leones leu lev leva lilangeni lira liras litai litas loti lotis manat manats mark markka markkas
marks metical meticals mvdol mvdols naira nairas nakfa nakfas ngultrum ngultrums ouguiya ouguiyas
palladium pataca patacas paʻanga peseta pesetas peso pesos platinum pound pounds pula pulas quetzal
quetzals rand real reals rial rials riel riels rights ringgit ringgits riyal riyals rouble roubles
ruble rubles rufiyaa rufiyaas rupee rupees rupiah rupiahs schilling schillings shekel shekels
shilling shillings silver soberano soberanos sol soles som somoni somonis soms sucre sucres syli
sylis taka takas tala talonas talonases tenge tenges tolar tolars tugrik tugriks unit units value
vatu vatus won yen yuan zloty zlotys
""".split()
)

UNITS = frozenset(
    """
Beaufort Bq Btu CD Cal Calorie Calories Da GB GHz GW Gb Glc Gs Gy Hg Hz MB MHz ML MP MPa MW Mb PB Pa
Sv TB Tb Tbsp Wb ac acre acres ampere amperes arcmin arcmins arcminute arcminutes arcsec arcsecond
arcseconds arcsecs atm atmosphere atmospheres au bar barrel barrels bars bbl becquerel becquerels
bit bits bu bushel bushels byte bytes cL cal calorie calories candela carat carats cd centiliter
centiliters centimeter centimeters centuries century ch chain chains cm coulomb coulombs cup cups dL
dalton daltons day days dec decade decades deciliter deciliters decimeter decimeters deg degree
degrees dm dot dots dpcm dpi dr dram drams drdrops drop drops dsp dstspn dunam dunams dyn dyne dynes
eV electronvolt electronvolts em ems farad farads fathom fathoms feet foot fortnight fortnights ft
fth fur furlong furlongs fw gal gallon gallons gigabit gigabits gigabyte gigabytes gigahertz
gigawatt gigawatts gr grain grains gram grams gray grays hL hPa ha hectare hectares hectoliter
hectoliters hectopascal hectopascals henry henrys hertz horsepower hour hours hp hr in inHg inch
inches item items jigger jiggers joule joules kB kHz kJ kPa kW kWh karat karats kat katal katals kb
kcal kelvin kelvins kg kgf kilobit kilobits kilobyte kilobytes kilocalorie kilocalories kilogram
kilograms kilohertz kilojoule kilojoules kilometer kilometers kilopascal kilopascals kilowatt
kilowatts km kn knot knots kt lb lbf light liter liters lm lumen lux lx ly mA mL mW mb mbar mc
megabit megabits megabyte megabytes megahertz megaliter megaliters megapascal megapascals megapixel
megapixels megawatt megawatts meter meters mg mi microgram micrograms micrometer micrometers
microsecond microseconds mil mile miles milliampere milliamperes millibar millibars milligram
milligrams milliliter milliliters millimeter millimeters millisecond milliseconds milliwatt
milliwatts mils min minute minutes mm mmHg mol mole moles month months mpg mph mpt ms mth mths
nanometer nanometers nanosecond nanoseconds newton newtons night nights nm nmi ns ohm ohms ounce
ounces oz parsec parsecs part parts pascal pascals pc pdl pdls percent permille permyriad petabyte
petabytes picometer picometers pinch pinches pint pints pixel pixels pm pn point points pound
poundal pounds ppb ppcm ppi ppm psi pt px qt qtr qtrs quart quarter quarters quarts rad radian
radians rankine rankines rd rev revolution revolutions rod rods sec second seconds siemens sievert
sieverts slug slugs smi sr st steradian steradians stone stones tablespoon tablespoons tbsp teaspoon
teaspoons terabit terabits terabyte terabytes tesla teslas tn ton tons tsp volt volts watt watts
weber webers week weeks wk wks yard yards yd year years yr yrs μg μm μs
""".split()
)
