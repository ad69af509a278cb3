"""Made-up secrets, and near misses that must be left alone. All are model-labelled.

One case a line. «» marks what must go, ⏎ is a line break, ⇥ a tab and ⟦⟧ base64. So that no
scanner takes a value for real, ¦ splits a telling prefix, and ‹a32› is 32 random characters.
"""  # noqa: RUF002

import base64
import random
import re
import string

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": _ALNUM,
    "b": _ALNUM + "+/",
    "u": _ALNUM + "-_",
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
}


def build(line):
    chance = random.Random(line)

    def fill(match):
        return "".join(chance.choices(_ALPHABETS[match[1]], k=int(match[2])))

    line = re.sub(r"‹(\w)(\d+)›", fill, line).replace("¦", "").replace("⏎", "\n").replace("⇥", "\t")
    return re.sub(r"(?s)⟦(.*?)⟧", lambda m: base64.b64encode(m[1].encode()).decode(), line)


def cases(lines):
    return [build(line) for line in lines.strip().split("\n")]


def plain(case):
    return case.replace("«", "").replace("»", "")


def is_removed(case, redact):
    """Whether no five characters in a row are left of any marked part."""
    left, around = redact(plain(case)), re.sub(r"(?s)«.*?»", "[redacted private key]", case)
    for secret in re.findall(r"(?s)«(.*?)»", case):
        pieces = {secret[at : at + 5] for at in range(max(len(secret) - 4, 1))}
        if any(piece in left and piece not in around for piece in pieces):
            return False
    return True


SECRETS = cases(r"""
use sk-¦ant-api03-«‹u93›»AA for now
sk-¦proj-«‹u80›»
gh¦p_«‹a36›»
first line\ngh¦s_«‹a36›»\nnext
github¦_pat_«‹a22›_‹a59›»
gl¦pat-«‹u20›»
gl¦rt-«‹u20›»
xo¦xb-«‹d12›-‹d13›-‹a24›»
xa¦pp-1-«‹U11›-‹d13›-‹h64›»
AK¦IA«‹U16›»
AI¦za«‹u35›»
ya¦29.«‹u90›»
GOC¦SPX-«‹u28›»
sk_¦live_«‹a24›»
wh¦sec_«‹a32›»
np¦m_«‹a36›»
py¦pi-AgE«‹u70›»
h¦f_«‹a34›»
do¦o_v1_«‹h64›»
S¦G.«‹u22›.‹u43›»
shp¦at_«‹h32›»
da¦pi«‹h32›»
hv¦s.«‹u90›»
dckr¦_pat_«‹u27›»
lin¦_api_«‹a40›»
nt¦n_«‹d11›‹a35›»
ts¦key-auth-«‹a12›-‹a32›»
AGE-SECRET¦-KEY-1«‹U58›»
gl¦sa_«‹a32›_‹h8›»
ATA¦TT3«‹u180›»
sb¦p_«‹h40›»
ey¦J«‹u30›».ey¦J«‹u60›.‹u43›»
https://hooks.sl¦ack.com/services/T‹U8›/B‹U8›/«‹a24›»
https://disc¦ord.com/api/webhooks/‹d18›/«‹u68›»
https://api.telegram.org/bot‹d10›:A¦A«‹u33›»/getMe
password = "«‹a700›»"
{"client_secret": "«‹b1200›»"}
API_TOKEN='«‹u3000›»'
{\"password\": \"«‹a600›»\"}
password: "«ab\"cd9 efgh!»"
DB_PASSWORD=«Tr0ub;4dor&3xyz»
password: «k9&mPq;zz71»
export SMTP_PASS=«aB3&xY9zzq» && ./send
Server=db;User Id=sa;Password=«Wint3r!x»;Encrypt=true
Driver=x;PWD=«{ab;9Xcd7}»;UID=me
https://x.example/login?user=bob&password=«sunflower»&next=/home
postgres://app:«ab/Cd9+xyz»@db.internal:5432/main
https://deploy:«‹a8›/‹a12›»@git.example/x.git
amqp://guest:«p@ss/w0rd77»@rabbit:5672/
redis://:«‹b30›»@cache:6379/0
mongodb+srv://u:«Zx#91?qqa»@c0.example.net/db
mysql://root:«12/Abcde9»@db/x
app:«s3cr3tPw9»@tcp(db:3306)/shop
https://«‹h40›»@github.com/o/r
PASSWORD_ADMIN=«Winter2024!»
PASSWORD_ADMIN=«sunflower»
SECRET_FOR_WEBHOOKS=«‹a24›»
TOKEN_GITHUB=«‹a30›»
API_KEY_OPENWEATHER=«‹h32›»
passwordAdmin: "«Blue7Sky!»"
db.password.replica=«r3plica!pw»
KEY_STRIPE=«‹a32›»
secret-key-base: «‹h128›»
password:⏎  «Xk29!mzpq»
password: |⏎  «Xk29!mzpq»⏎user: bob
api_key: >-⏎  «‹a40›»⏎  «‹a40›»⏎next: 1
"password":⏎    "«sunflower»"
const apiKey =⏎  '«‹a32›»';
export DB_PASSWORD=\⏎«Xk29mzpq»
Here is the password:⏎⏎«Xk29!mzpq»
My API key:⏎```⏎«‹a32›»⏎```
SECRET_KEY = (⏎    "«‹a40›»"⏎)
- name: DB_PASSWORD⏎  value: «sunflower7»
{"name": "API_TOKEN", "value": "«‹a24›»"}
<add key="SmtpPassword" value="«Qw3rty!9»" />
<password>⏎  «Qw3rty!9»⏎</password>
<property name="password">«Qw3rty!9»</property>
define('DB_PASSWORD', '«Qw3rty!9»');
ds.setPassword("«Qw3rty!9»");
os.getenv("DB_PASSWORD", "«Qw3rty!9»")
process.env.JWT_SECRET || '«Qw3rty!9»'
${DB_PASSWORD:-«Qw3rty9z»}
client-key-data: «⟦-----BEGIN RSA PRIV¦ATE KEY-----⏎‹b300›⟧»
echo «⟦-----BEGIN PRIV¦ATE KEY-----⏎‹b300›⟧» | base64 -d
blob: «⟦-----BEGIN OPENSSH PRIV¦ATE KEY-----⏎‹b300›⟧»
«⟦{"type": "service_account", "private_key": "-----BEGIN PRIV¦ATE KEY-----\n‹b300›"}⟧»
«‹b64›⏎‹b64›⏎‹b22›==»⏎-----END RSA PRIV¦ATE KEY-----
-----BEGIN PRIV¦ATE KEY-----⏎«‹b64›⏎‹b64›»
     1→-----BEGIN EC PRIV¦ATE KEY-----⏎     2→«‹b64›»⏎     3→«‹b64›»
    12⇥«‹b64›»⏎    13⇥«‹b64›»⏎    14⇥«‹b64›»
+-----BEGIN PRIV¦ATE KEY-----⏎+«‹b64›»⏎+«‹b12›»⏎+-----END PRIV¦ATE KEY-----
"-----BEGIN PRIV¦ATE KEY-----\n«‹b64›\n‹b64›\n‹b10›==»\n-----END PRIV¦ATE KEY-----\n"
"-----BEGIN PRIV¦ATE KEY-----\n" +⏎  "«‹b64›»\n" +⏎  "«‹b64›»\n"
-----BEGIN RSA PRIV¦ATE KEY-----⏎Proc-Type: 4,ENCRYPTED⏎DEK-Info: AES-128-CBC,‹h32›⏎⏎«‹b64›»
-----BEGIN PGP PRIV¦ATE KEY BLOCK-----⏎⏎«‹b64›⏎‹b30›»⏎=‹a4›⏎-----END PGP PRIV¦ATE KEY BLOCK-----
-----BEGIN PRIV¦ATE KEY----- «‹b64› ‹b64›» -----END PRIV¦ATE KEY-----
MII¦EvQIBADANBgkqhkiG9w0BAQEFAASC«‹b400›»
b3BlbnNzaC1r¦ZXktdjEAAAAA«‹b46›⏎‹b70›»
Private-Lines: 1⏎«‹b48›»⏎Private-MAC: 0
{"kty":"EC","crv":"P-256","d":"«‹u43›»"}
Cookie: sessionid=«‹l32›»; theme=dark
Cookie: theme=dark; _app=«‹a40›»; lang=en
Set-Cookie: sid=«s%3A‹a32›.‹a27›»; Path=/; HttpOnly
curl -H 'cookie: user_session=«‹u48›»' https://x.example
curl -b "PHPSESSID=«‹l26›»" https://x.example
curl --cookie 'remember=«‹a30›»' https://x.example
{"Cookie": "JSESSIONID=«‹h32›»"}
.x.example⇥TRUE⇥/⇥TRUE⇥1790000000⇥sid⇥«‹a32›»
document.cookie = "auth=«‹a32›»; path=/"
machine api.example.com login bob password «sunflower»
machine git.example⏎  login bob⏎  password «tr0ub4dor»
default login anonymous password «mysecretpw»
machine x.example password «sunflower» login bob
db.internal:5432:shop:app:«sunflower9»
https://b.s3.amazonaws.com/a.csv?X-Amz-Expires=300&X-Amz-Signature=«‹h64›»
https://b.s3.amazonaws.com/a?X-Amz-Security-Token=«‹a120›%2B‹a40›»&x=1
https://a.blob.core.windows.net/c/b?sv=2022-11-02&sp=r&sig=«‹a20›%2B‹a22›%3D»
https://storage.googleapis.com/b/o?X-Goog-Signature=«‹h512›»
https://d1.cloudfront.net/v.mp4?Expires=1790000000&Signature=«‹u170›~‹u20›__»&Key-Pair-Id=K2
https://f.azurewebsites.net/api/run?code=«‹u54›==»
https://maps.example/api?key=«‹a32›»&q=paris
curl -X POST \⏎  -H 'Accept: text/plain' \⏎  -u admin:«sunflower» \⏎  https://x.example
curl --user='admin:«sun flower 9»' https://x.example
curl -su admin:«sunflower» https://x.example
mysql -h db \⏎  -u root \⏎  -p«sunflower» shop
mysqldump -uroot -p'«sun flower»' shop
docker exec db mysql -uroot -p«sunflower»
docker login \⏎ -u me -p «sunflower» registry.example
mongosh -u admin -p «sunflower» db
sqlcmd -S db -U sa -P '«Wint3r!x»'
ldapsearch -x -D cn=admin -w «sunflower»
az login --service-principal -u app -p «‹a30›»
htpasswd -bc .htpasswd bob «sunflower»
openssl pkcs12 -export -passout pass:«sunflower»
keytool -list -storepass «sunflower»
echo '«sunflower»' | sudo -S apt update
echo "«‹a24›»" | docker login -u me --password-stdin
gh secret set DEPLOY --body "«‹a24›»"
sshpass -p '«sun flower»' ssh host
CREATE USER a IDENTIFIED WITH caching_sha2_password BY '«sunflower»';
ALTER ROLE app WITH ENCRYPTED PASSWORD '«sunflower»';
Authorization: Basic «⟦admin:sunflower⟧»
Authorization: «‹a40›»
X-Api-Key: «‹h32›»
PRIVATE-TOKEN: «‹u20›»
{"auths": {"r.example": {"auth": "«⟦bob:sunflower99⟧»"}}}
//registry.npmjs.org/:_authToken=«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»
AccountName=a;AccountKey=«‹b86›==»;EndpointSuffix=core.windows.net
requests.get(url, auth=("bob", "«Qw3rty!9»"))
the password for staging is «Qw3rty!9», thanks
set the password to «Qw3rty!9»
log in with user bob and password «Qw3rty!9»
passphrase: «correct horse battery staple»
password = «sunflower»
spring.datasource.password=«sunflower»
POSTGRES_PASSWORD: «sunflower»
password: «84629173»
| password | «Qw3rty!9» |
psk="«sunflower house»"
requirepass «sunflower9»
root:$6$«‹a16›$‹a86›»:19000:0:99999:7:::
パスワード: «Qw3rty!9»
signing_secret: '«‹b900›»'
<ApiKey>«‹a600›»</ApiKey>
REDIS_PASSWORD=«x7&Lm;q2=Zr9»
mysql --password=«Gh;7&kkPz» -h db
pwd=«Mo0n;light&5»
jdbc:postgresql://db/x?user=a&password=«Hj8$kLm2»&ssl=true
smtp://mailer%40x.example:«Ab/cD/3fgh»@smtp.example:587
ftp://bob:«/startsWith9»@files.example
SECRET_JWT=«mysupersecretvalue»
PASSWD_ROOT="«open sesame 42»"
password_db: «Zebra#4412»
tokenSlackBot = "«‹a28›»"
PASS_MAIL=«Kite$2291x»
"apiSecret":⏎  "«‹h40›»",
Token:⏎«‹a36›»
db_password: >⏎    «plainwordhere»
the wifi password is⏎«Garden-Hose-77»
tls.key: «⟦-----BEGIN EC PRIV¦ATE KEY-----⏎‹b160›⟧»
SSH_KEY_B64=«⟦-----BEGIN OPENSSH PRIV¦ATE KEY-----⏎‹b400›⟧»
$ tail -3 id_rsa⏎«‹b70›⏎‹b38›==»⏎-----END OPENSSH PRIV¦ATE KEY-----
$ sed -n 5,7p k.pem⏎«‹b64›⏎‹b64›⏎‹b64›»
k.pem-1------BEGIN PRIV¦ATE KEY-----⏎k.pem-2-«‹b64›»⏎k.pem-3-«‹b64›»
key: |⏎  -----BEGIN ENCRYPTED PRIV¦ATE KEY-----⏎  «‹b64›»⏎  «‹b31›»
< set-cookie: __Host-id=«‹u43›»; Secure
Cookie: a=1; csrftoken=«‹a32›»; tz=UTC; uid=«‹h16›»
cookies = {"session": "«‹a40›»"}
wget --header="Cookie: remember_me=«‹b44›»" https://x.example
machine ftp.example⇥login anon⇥password «letmeinnow»
echo "machine h.example login ci password «‹a20›»" > ~/.netrc
login bob⏎password «quietriver»
https://cdn.example/f.zip?exp=1790000000&token=«‹u32›»
https://b.s3.amazonaws.com/k?AWSAccessKeyId=x&Expires=1&Signature=«‹a12›%2F‹a14›%3D»
curl https://x.example/api \⏎⇥--silent \⏎⇥--user "ci:«pa55 word»"
curl -d '{⏎ "a": 1⏎}' \⏎ -u bob:«tulips99» https://x.example
wget --http-password=«tulipfield» https://x.example
smbclient //h/share -U bob%«tulips99»
rabbitmqctl add_user app «Tulips#99»
creds are admin / «Tulips#99»
DD-API-KEY: «‹h32›»
$db_pass = '«tulipfield»';
DB_PASSWORD=«my.Secret»
export SMTP_PASS='«blue horse 42 lamp»'
REDIS_AUTH=«kT9vx2Lm»
MAILER_DSN=smtp://bot%40acme.io:«Wint3r%21x»@smtp.acme.io:587
SESSION_SECRET=«keyboardcat»
APP_KEY=base64:«‹b43›=»
SECRET_KEY_BASE=«‹h128›»
     7⇥PGPASSWORD=«orchid-lantern»
.env.prod:12:STRIPE_WEBHOOK=wh¦sec_«‹a32›»
+ADMIN_PW=«Tr0ub4dor&3»
api_keys:⏎  - «‹a24›»⏎  - «‹a24›»
passwords:⏎- «Maple#2291»⏎- «Cedar#8830»
db:⏎  password: >-⏎    «gr33n-Tea-Pot»⏎  host: db
  password: &dbpass «Sunfl0wer77»
- name: POSTGRES_PASSWORD⏎  value: "«otterslide»"
kind: Secret⏎metadata:⏎  name: app⏎data:⏎  dsn: «‹a28›»⏎  ca: «‹a18›==»
    client-key-data: «LS¦0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo‹a80›»
ansible_become_pass: «R00tbeer!»
    environment:⏎      - MYSQL_ROOT_PASSWORD=«rootroot1»
{"auths":{"ghcr.io":{"auth":"«‹a38›==»"}}}
{"clientId":"web","clientSecret":"«‹a3›8Q~‹u34›»"}
{\"user\":\"amy\",\"password\":\"«Pine\\\"apple9»\"}
{"Name": "/prod/db/password", "Type": "SecureString", "Value": "«Quartz-881-fox»"}
{"key": "API_TOKEN", "value": "«‹h32›»"}
"SessionToken": "«IQoJb3JpZ2luX2Vj‹b200›»"
{"tokens": ["«‹h40›»", "«‹h40›»"]}
[db]⏎password = ""¦"«Velvet moth 19»""¦"
secret = '''⏎«‹a30›»⏎'''
[pypi]⏎username = __token__⏎password = py¦pi-«AgEIcHlwaS5vcmc‹u70›»
<password>«M4ven!deploy»</password>
<add key="SmtpPassword" value="«Lemon$tree4»" />
<property name="hibernate.connection.password">«tiger2020»</property>
<user username="tomcat" password="«s3cretCat»" roles="manager-gui"/>
<key>APIKey</key>⏎<string>«‹h32›»</string>
<wsse:Password Type="PasswordText">«Harbor_552»</wsse:Password>
Server=tcp:x.database.windows.net;User ID=sa;Password=«Gl@cier 77x»;Encrypt=True
DefaultEndpointsProtocol=https;AccountName=acme;Ac¦countKey=«‹b86›==»;EndpointSuffix=core.windows.net
jdbc:oracle:thin:scott/«Tig3rLily»@//db:1521/orcl
root:«m0ssyRock»@tcp(127.0.0.1:3306)/app?parseTime=true
mongodb+srv://app:«p@ss/w0rd#1»@cluster0.ab1cd.mongodb.net/db
redis://:«‹a20›»@cache:6379/0
host=db port=5432 user=app password=«walnut» dbname=app
https://«‹h32›»@o1234.ingest.sentry.io/55
mysql -h db -uroot -p'«Night owl5»' app
sshpass -p «Fjord9921» ssh pi@10.0.0.4
curl -s https://api.acme.io/v1 \⏎  --user "ops:«Copper!88»"
docker login -u ci -p «Zebra-Cross1» registry.acme.io
redis-cli -h cache -a «lilacBush3» ping
openssl pkcs12 -export -in c.pem -passout pass:«Export99x»
keytool -list -keystore k.jks -storepass «andr0idKey»
echo "deploy:«Rain4est!»" | sudo chpasswd
echo '«Bramble_71»' | docker login -u me --password-stdin
kubectl create secret generic db --from-literal=pw=«Ink&Quill7»
aws configure set aws_secret_access_key «‹b40›»
gh secret set DEPLOY_KEY --body "«‹a26›»"
sqlcmd -S localhost -U sa -P '«Str0ng!Passw»'
java -Dspring.datasource.password=«Bean5talk» -jar app.jar
htpasswd -b .htpasswd alice «W0nderland»
ldapsearch -x -D cn=admin,dc=acme -w «Direct0ry» -b dc=acme
Authorization: Basic «‹a26›==»
-H 'X-Api-Key: «‹l28›»'
> PRIVATE-TOKEN: «‹u20›»
Ocp-Apim-Subscription-Key: «‹h32›»
Cookie: theme=dark; connect.sid=«s%3A‹a32›.‹a30›»
Set-Cookie: JSESSIONID=«‹U32›»; Path=/; HttpOnly
machine api.heroku.com⏎  login me@acme.io⏎  password «pebblebrook»
db.acme.io:5432:*:reporting:«Sp1nnaker»
https://acme.blob.core.windows.net/c/f.zip?sv=2022-11-02&sp=r&sig=«‹a40›%3D»
https://b.s3.amazonaws.com/k?X-Amz-Expires=300&X-Amz-Signature=«‹h64›»
https://ho¦oks.slack.com/services/T0‹U8›/B0‹U8›/«‹a24›»
https://api.telegram.org/bot‹d10›:«AA‹u33›»/getMe
variable "db_password" {⏎  type    = string⏎  default = "«Terra4orm!x»"⏎}
      ~ master_password = "«OldOak_12»" -> "«NewElm_34»"
const apiKey = process.env.API_KEY || "«‹a28›»";
password = os.getenv("DB_PASSWORD", "«devSquirrel8»")
conn = DriverManager.getConnection(url, "app", "«Jav4Bean$»");
requests.get(url, auth=("admin", "«Kettle-on9»"))
define('DB_PASSWORD', '«wp!Garden22»');
const TOKEN: &str = "«‹a30›»";
cfg.SetPassword("«G0pherHole»")
'secret' => '«‹l24›»',
$pw = ConvertTo-SecureString "«P0wer$hell1»" -AsPlainText -Force
CREATE USER app WITH ENCRYPTED PASSWORD '«elephant-ears»';
ALTER USER 'root'@'%' IDENTIFIED BY '«D0lphin!»';
server.login("bot@acme.io", "«qwzx plmk rtyu vbnh»")
#define WIFI_PASS "«attic-router-5»"
the password for the staging db is «Mango!2024», don't commit it
you can log in as admin / «Birch#4410» on staging
here's my key: «‹a40›»
I changed the root password to «violet99sky» yesterday
Use this token for the API «‹h40›» and tell me what you get
requirepass «fo0bared-not»
PrivateKey = «‹b43›=»
Unseal Key 1: «‹b44›»
//registry.npmjs.org/:_authToken=«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»
use do¦p_v1_«‹h64›» for that
gl¦sa_«‹a32›_‹h8›»
AG¦E-SECRET-KEY-1«‹U58›»
    14⇥«‹b64›»
otpauth://totp/Acme:me?secret=«JBSWY3DPEHPK3PXQ»&issuer=Acme
MINIO_ROOT_PASSWORD: «minio.storage.9»
JWT_SIGNING_SALT=«‹a24›»
spring.mail.password=«autumnleaves»
ENCRYPTION_IV_AND_KEY="«‹h48›»"
wpa-psk «HomeNet-7731»
set DB_PASS=«Win&Dows9»
$env:AZURE_CLIENT_SECRET = "«‹u38›»"
setx OPENWEATHER_KEY «‹h32›»
ARG NPM_TOKEN=«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»
  12 |   password: '«Cl0ver-leaf»',
users:⏎  - name: amy⏎    passwd: «Frost!bite3»
auth:⏎  basic: «amy:Pr4irie!dog»
secrets:⏎  stripe: «‹a32›»⏎  mailgun: «‹h32›»
{"credentials": {"user": "svc", "pass": "«lanternfish»"}}
{'Authorization': 'Token «‹h40›»'}
"connectionString": "Endpoint=sb://a.servicebus.windows.net/;SharedAccessKeyName=Root;SharedAccessKey=«‹b43›=»"
{"mnemonic": "«ripple lunar cactus vendor oak tilt fabric mango sort eagle brisk noodle»"}
<Password><![CDATA[«Fern&<gully>8»]]></Password>
<setting name="ApiKey" serializeAs="String">⏎  <value>«‹a30›»</value>
amqps://svc:«rabbit.hole»@mq.acme.io/vh
git remote add o https://oauth2:«‹a20›»@gitlab.acme.io/a/b.git
https://maps.acme.io/api/json?address=x&key=«‹a30›»
GET /cb?access_token=«‹u40›»&state=1 HTTP/1.1
https://api.openweathermap.org/data/2.5/weather?q=Oslo&appid=«‹h32›»
mongosh --username amy --password «leafgreen» db
az login --service-principal -u app -p «‹a12›~‹a20›» --tenant t
vault login «s.‹a24›»
net user bob «Summ3r!day» /add
mosquitto_pub -h b -u dev -P «Mqtt_2291» -t a
ssh-keygen -t ed25519 -N '«open sesame 44»' -f k
gpg --batch --passphrase «Gn0me!hat» -d f.gpg
kubeadm join 10.0.0.1:6443 --token «‹l6›.‹l16›»
nmcli dev wifi connect Home password «Teap0t-88»
helm install db bitnami/mysql --set auth.rootPassword=«Ch4rtRoom»,auth.database=app
X-Auth-Token: «gAAAAAB‹u90›»
req.Header.Set("X-API-Key", "«‹a32›»")
req.SetBasicAuth("amy", "«G0!basic»")
var key = []byte("«‹a32›»")
jwt.sign(payload, "«shh-Its-4-secret»")
client = Client(account_sid, "«‹h32›»")  # auth token
private static final String DB_PWD = "«oakenshield»";
val password: String by lazy { "«K0tlin!x9»" }
char password[] = "«Emb3dded#1»";
if password == "«Backd00r!»":
await page.fill('#password', '«Pl4ywright!»');
wifi password's «Turnip_8841» btw
user amy, pw «Gh0st-pepper»
The API key you need is `«‹a36›»`.
Generated admin password:⏎⏎    «‹a16›»⏎
| prod | admin | password | «Thund3r$now» |
KEYCLOAK_ADMIN_PASSWORD=«admin.Keyc10ak»
export TF_VAR_db_pass="«riverstone»"
DATABASE_URL="mysql2://deploy:«x9$Lk#2m»@10.2.0.5/shop"
Environment="GRAFANA_SECRET=«‹a18›»"
SENTRY_AUTH_TOKEN: «‹h64›»
 - AUTH_HEADER=Basic «‹a30›==»
CLOUDINARY_URL=cloudinary://‹d15›:«‹u27›»@demo
config/prod.yml-18-  secret_key: «‹h40›»
smtp:⏎  user: bot⏎  pass: «Mail-b0x-22»
  bindPW: «ldapS3arch»
  hmac_secret: !!binary «‹b43›=»
{"apiKey":{"value":"«‹a32›»"}}
{ user: 'root', password: '«toor toor»', port: 3306 }
"private_key": "-----BEGIN PR¦IVATE KEY-----\n«‹b64›»\n«‹b64›»\n-----END PR¦IVATE KEY-----\n"
"refresh_token": "«1//0g‹u60›»"
[registries.acme]⏎token = "Bearer «‹a30›»"
<Resource name="jdbc/db" username="app"⏎   password="«Cata1ina»" />
<item name="maps_api_key" type="string">«‹a39›»</item>
Driver={ODBC Driver 18};Uid=amy;Pwd={«a;b}}C9xyz»};
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="k" password="«kafkaesque»";
ftp://anon:«Up1oad!»@files.acme.io
export https_proxy=http://corp\amy:«Pr0xy.pass»@proxy:3128
pg_dump "postgresql://a@h/db?password=«Dump$ter1»&sslmode=require"
wget --header="X-Token: «‹a24›»" https://a.io
curl -d 'username=amy&password=«Curly%21Fry»' https://a.io/login
twine upload -u amy -p «Wh33l-house» dist/*
ipmitool -H bmc -U ADMIN -P «Bmc!2291x» power status
7z a -p«Arch1ve!» b.7z dir
ngrok config add-authtoken «‹a27›_‹a21›»
heroku config:set SECRET_TOKEN=«‹h64›» -a app
dotnet user-secrets set "Db:Password" "«D0tnet!Secret»"
Proxy-Authorization: Negotiate «YII‹b80›»
x-functions-key: «‹u54›==»
curl --cookie "remember_token=«‹a40›»" https://a.io
https://di¦scord.com/api/webhooks/‹d18›/«‹u68›»
https://a.io/reset-password/«‹h40›»
resource "x" "y" {⏎  shared_secret = "«Vpn.Tunnel.7»"⏎}
Faraday.new.basic_auth('amy', '«Ruby#Gem4»')
new NetworkCredential("amy", "«C#sharp99»")
mysqli_connect("localhost", "root", "«Php_my5ql»", "shop");
openai.api_key = '«‹a48›»'
Mail.password <- "«Rst4ts!»"
(def db-password "«Cl0jure!x»")
{password, "«Erl4ng-otp»"}
ssh in with root and «Bl@ckSm1th9»
Password (for the VPN): «Tunnel-7-vision»
the new token is «‹a10›.‹a30›» — it expires Friday
PIN: «482913», passcode: «771204»
2025-01-04 10:00:01 DEBUG login payload={'user': 'amy', 'pwd': '«L0gged!in»'}
snmp-server user ops auth sha «Snmp#Auth1»
RABBITMQ_DEFAULT_PASS=«bunnyhop»
NEO4J_AUTH=neo4j/«Gr4phite22»
export BORG_PASSPHRASE="«my backup goes brr 9»"
TWILIO_AUTH="«‹h32›»"
COOKIE_SIGNING=«‹b43›=»
ELASTIC_PASSWORD = «ch4nge.Me.later»
DBPASS=«Qu1ck$and»
declare -x VAULT_UNSEAL="«‹b44›»"
-   "password": "«0ldValue!»",⏎+   "password": "«N3wValue!»",
  password: "«пароль-Лес42»"
  password: «correct horse battery staple»
  token: «‹l8›-‹l8›»  # rotate monthly
  erlangCookie: «‹U20›»
stringData:⏎  config.ini: |⏎    password=«K8sInner!»
[default]⏎aws_access_key_id=«AK¦IA‹U16›»⏎aws_secret_access_key=«‹b40›»⏎aws_session_token=«FwoG‹b120›»
{"AccessKeyId":"x","SecretAccessKey":"«‹b40›»"}
{"login":"amy","passwordConfirm":"«Tw1ce-typed»"}
[{"name":"Authorization","value":"Bearer «‹u32›»"}]
<entry key="db.pass">«Xml-Pr0p9»</entry>
<server><id>n</id><passphrase>«night ferry 12»</passphrase></server>
sqlserver://db:1433;user=sa;password=«Pr1sma!db»;encrypt=true
ldap://cn=admin:«Ld4p-root»@ldap.acme.io
rtsp://admin:«cam12345»@192.168.1.64:554/h264
PGPASSWORD="«a b\"c9d»" psql -h db
mysqldump --user=root --password=«dump_it_all» shop
docker run -e "SA_PASSWORD=«Sql!2019x»" mssql
openssl enc -aes-256-cbc -k «Enc0de-me» -in a
unzip -P «Z1ppy!» a.zip
http -a amy:«Httpie#3» https://a.io
sudo -S true <<< "«Sud0!pass»"
terraform apply -var 'db_password=«Tf#Var881»'
wg set wg0 preshared-key «‹b43›=»
authorization: ApiKey «‹a58›==»
X-Hub-Secret: «hook-Line-51»
document.cookie = "auth=«‹a36›»; path=/"
wss://rt.acme.io/socket?jwt=«ey¦JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.‹u43›»
https://mainnet.infura.io/v3/«‹h32›»
Stripe::Client.new(api_key: "«‹a32›»")
let password = String::from("«Ru5ty-nail»");
ftp.login(user="amy", passwd="«plainwords»")
cipher = Fernet(b"«‹u43›=»")
props.put("password", "«pr0ps.File»");
ssid, password = "Home", "«Esp32-wifi!»"
.withPassword("«bu1lder#7»")
Username: amy⏎Password: «gentleOtter»
the pw is «tuesday99» for all three boxes
I set it up with password "«green gables 4»" earlier
Das Passwort ist «Geh3im!nis»
Your one-time API key (save it now):⏎«‹a44›»
client id abc, client secret «‹u32›»
GRAFANA_ADMIN_PASSWORD=«dash.Board!7»
export RESTIC_PASSWORD="«tall green ladder»"
MEILI_MASTER_KEY=«‹a22›»
WEBHOOK_HMAC=«‹h64›»
    23→OAUTH_CLIENT_SECRET=«‹u27›»
LDAP_BIND_PASSWORD=«Sp;ice&Rack4»
mail:⏎  password:⏎    «P0stman-Pat»
admin_tokens:⏎  - "«‹h32›»"
- name: REDIS_PASSWORD⏎  value: «c4che-money»
apiVersion: v1⏎kind: Secret⏎data:⏎  url: «‹a44›»
    rootPassword: '«it''s-Mine9»'
{"db":{"host":"h","password":"«p@55 w0rd!»"}}
{"token_type":"bearer","access_token":"«‹u48›»","expires_in":3600}
{"ParameterKey": "DBPassword", "ParameterValue": "«Cf0rmation!»"}
signing_secret = '«‹h32›»'
<ClientSecret>«‹a34›»</ClientSecret>
<param name="password" value="«J0lly-roger»"/>
Host=db;Username=app;Password=«npg5ql rocks»;Pooling=true
postgres://ro:«aB3/x+9=Qz»@db.internal:6432/metrics
snowflake://amy:«Fl4ke%23y»@acct/db
mysql --host=db -u app -p«Shell$hock2» shop
curl -X POST https://a.io \⏎  -H "Accept: */*" \⏎  -u '«‹a24›»:'
podman login --password «qu4y-Side» quay.io
influx setup --username amy --password «timeseries» --force
mc alias set s3 https://s3.acme.io minio «M1nio!secret»
security unlock-keychain -p «K3ychain!» build.keychain
Authorization: Bot «‹a24›.‹a6›.‹u27›»
api-key: «‹h32›»
Cookie: _ga=GA1.2.3; _gitlab_session=«‹h32›»
machine git.acme.io login ci password «‹a20›»
localhost:5433:app:app:«pgP4ss!word»
https://cdn.acme.io/v.mp4?Expires=1735689600&Signature=«‹u80›»&Key-Pair-Id=K2
https://storage.googleapis.com/b/o?X-Goog-Signature=«‹h128›»
administrator_login_password = "«Azur3!Sql»"
dbPassword := "«g0lang-Rul3s»"
static let apiSecret = "«‹a32›»"
config.secret_token = '«‹h64›»'
my $passwd = '«p3rl-Camel»';
psycopg2.connect(host="db", password="«snakecharmer»")
auth: { username: 'amy', password: '«Ax10s#get»' },
CREATE LOGIN app WITH PASSWORD = '«T-sql!2022»';
the admin password is now «Kettle#Drum5». Try again
login: amy@acme.io  password: «Sunr1se!»
ok try «‹a32›» as the api key
sudo password is «blueberry7»
creds for grafana are viewer:«L00k-only»
RESEND: re_«‹a8›_‹a24›»
sh¦pat_«‹h32›»
«‹b64›»⏎«‹b64›»⏎«‹b22›»==⏎-----END EC PR¦IVATE KEY-----
INFO  Using generated security password: «‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»
""")

NEAR_MISSES = cases(r"""
docker run --name mysql -p3306:3306
docker run --name mysql -p 3306:3306 -d mysql:8
docker run -d mysql -p127.0.0.1:3306:3306
podman run --name mysql-test -p33060:3306/tcp mysql
mysql -u root -p shop
mysql -h db -P3306 -u root
mysql --version && mkdir -pv out
find /var/lib/mysql -name '*.ibd' -print
docker login r.example && docker run -p 80:80 web
curl https://x.example && docker run -u 1000:1000 app
curl -u "$USER:$TOKEN" https://x.example
curl -u user:password https://x.example
docker run --name mongo -p 27017:27017 mongo
redis-cli ping; ls -a /tmp
Password: 12 characters minimum
Password: 8-64 characters
Password: 12+ chars, one digit
Password: at least one symbol
password: required
Password: (leave blank to keep)
Password: bcrypt-hashed, never stored
Password: unchanged
Passphrase: press enter for no passphrase
Secret: 32 bytes, base64
API key: see the dashboard
API key: https://console.example/keys
Token: 15min expiry
Password:⏎Sorry, try again.
password:⏎  type: string
password:⏎  minLength: 12
DB_PASSWORD=⏎DB_HOST=db1.internal
secret:⏎  secretName: tls-2024
if not password:⏎    raise ValueError("x")
if token:⏎    parse_v2(token)
s3_key = "exports/2024/report.csv"
S3_KEY=uploads/2024/01/15/img_0042.jpg
object_key = "raw/‹h32›.parquet"
cache_key = "user:1234:profile:v2"
CACHE_KEY=deps-‹h40›
idempotency_key: "‹h8›-‹h4›-‹h4›-‹h4›-‹h12›"
partition_key = "tenant_2024_eu_west_1"
STORAGE_KEY = "myapp.settings.v2"
routing_key="orders.created.v1"
ssh_key = "~/.ssh/id_ed25519"
private_key: /etc/ssl/private/site2024.pem
PRIVATE_KEY=./certs/key.pem
key: ${{ runner.os }}-node-18
<li key="item-12345678">
public_key = "‹b43›="
KMS_KEY=arn:aws:kms:us-east-1:123456789012:alias/app
GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/sa-2024.json
tests pass: 120/120
pass: 42, fail: 0
PASS=120 FAIL=0
second pass: 1500ms
lint pass: v2.3.1
all tests pass: test_login_2fa, test_logout
first pass: 2024-01-15
PASS: tests/unit/auth2.test.ts
pass_rate=0.975
passed: 1200ms
render_pass = "shadow2d"
compass: 123north
passenger_id = "AB12345678"
passport: "passport-jwt4"
EOS_TOKEN=endoftext
PAD_TOKEN="<pad>"
bos_token = "<|begin_of_text|>"
UNK_TOKEN=unknown
--stop-token=endofturn
mask_token: "extra_id_0123"
MAX_TOKENS=100000
TOKEN_LIMIT=200000
token_type: "Bearer"
TOKEN_URL=https://auth.example/oauth2/token
tokenizer = "cl100k_base"
token: "color.primary.500"
Unexpected token: 'identifier123'
token_address = "0x‹h40›"
It starts with -----BEGIN PRIV¦ATE KEY----- and then, after the body, ends with -----END PRIV¦ATE KEY-----.
Look for `-----BEGIN RSA PRIV¦ATE KEY-----`.⏎⏎Never commit it.⏎⏎Stop at `-----END RSA PRIV¦ATE KEY-----`.
if line == "-----BEGIN PRIV¦ATE KEY-----":⏎    inside = True⏎elif line == "-----END PRIV¦ATE KEY-----":
-----BEGIN PRIV¦ATE KEY-----⏎...⏎-----END PRIV¦ATE KEY-----
PRIVATE_KEY="-----BEGIN PRIV¦ATE KEY-----\n...\n-----END PRIV¦ATE KEY-----"
-----BEGIN CERTIFICATE-----⏎‹b64›⏎‹b64›⏎‹b64›⏎-----END CERTIFICATE-----
-----BEGIN PUBLIC KEY-----⏎‹b64›⏎‹b64›⏎-----END PUBLIC KEY-----
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5‹b48› bob@laptop
‹h64›⏎‹h64›⏎‹h64›
"integrity": "sha512-‹b86›=="
data:image/png;base64,iVBORw0KGgo‹b300›
PASSWORD_MIN_LENGTH=12
PASSWORD_FILE=/run/secrets/db1
PASSWORD_HASHER=argon2id
PASSWORD_RESET_TIMEOUT=259200
SECRET_NAME=prod-db-2024
secret_id = "prod/db/main2"
API_KEY_HEADER=X-Api-Key
password_label: "Password"
passwordError = "Too short"
PASSWORD_REGEX="^(?=.*[0-9]).{8,}$"
SECRET_BACKEND=vault
showPassword: false
"password": "Password must be 8 characters"
"forgotPassword": "Forgot it?"
"password": "Mot de passe"
password = input("Password: ") or ask("again")
url = "password=" + password + "&x=1"
password = request.form["password"]
self.password = new_password
connect(user=user, password=pw)
password: z.string().min(8),
password: Optional[str] = None
const password = await hash(raw);
const secret = config?.secret;
pub password: Option<String>,
api_key=api_key_v2,
API_KEY=your-api-key-here
API_KEY="YOUR_API_KEY"
OPENAI_API_KEY=sk-...
ANTHROPIC_API_KEY=sk-ant-xxxxxxxxxxxxxxxxxxxx
password: "{{ vault_db_password }}"
PASSWORD=$(cat /run/secrets/db)
password: !secret db_password
secrets: inherit
id-token: write
credentials: "same-origin"
<input type="password" name="password" id="password1">
fields = ["password", "address2"]
"jsonwebtoken": "^9.0.2"
"@aws-sdk/client-secrets-manager": "3.500.0"
src/auth/password.py:120:def check():
The secret is 256-bit.
the password is case-sensitive
The login and password fields are empty
On this machine the login password expires monthly
password reset in v2.3 is broken
Cookie: theme=dark; lang=en-US
Set-Cookie: consent=accepted; Max-Age=31536000; Domain=app1.example.com
Cookie: sessionid=<your session>
cookie: chocolate chip
session_id: ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›
Authorization: Bearer $TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN_1
Authorization: Basic authentication is off
http://localhost:3000/@vite/client
https://registry.example:4873/@scope/pkg@1.2.3
postgres://user:password@localhost/db
postgres://app:${DB_PASSWORD}@db/main
https://x.example/search?code=404&key=name&sig=v4
https://github.com/o/r/commit/‹h40›
git@github.com:org/repo.git
sk-learn-compatible-estimators-list
npm_config_registry_url_for_the_project
hf_hub_download_with_retries_and_cache
author: "Bob123456789"
auth: oauth2-proxy
keyboard: "us-intl-altgr2024"
12:30:45:123:4567
docker build --secret id=npm,src=.npmrc .
docker run --rm --name mariadb -p13306:3306 -e TZ=UTC mariadb
docker run --name mysql8 \⏎  -p3307:3306 \⏎  mysql
kubectl port-forward svc/mysql -p8080
mysqladmin ping; ssh -p2222 host
Password: 16 or more characters
Password: min. 10 chars
New password: 8–20 characters long
password: 1 uppercase, 1 number
Secret: 64-character hex string
Password: TBD
Passwords: 3rd-party managers are fine
file_key = "invoices/2023/Q4/INV-00912.pdf"
blob_key: backups/db-2024-06-01T0300Z.sql.gz
REDIS_KEY=queue:emails:retry3
translation_key = "checkout.step2.title"
ISSUE_KEY=PLATFORM-12345
feature_key: "newCheckoutFlowV2Enabled"
checks pass: 18/18, 0 skipped
Pass: 97.5%
unit tests pass=340/342
optimizer pass: mem2reg
e2e pass: chrome120, firefox121
BOS_TOKEN=startoftext
SEP_TOKEN="[SEP]"
END_TOKEN=im_end_2
IMAGE_TOKEN=image_placeholder
SPECIAL_TOKEN=reserved_special_0
PKCS8 files open with -----BEGIN PRIV¦ATE KEY-----⏎whereas older ones differ, and close with⏎-----END PRIV¦ATE KEY-----
strip the BEGIN PRIVATE KEY line, join the rest, drop END PRIVATE KEY
grep -c -- '-----BEGIN EC PRIV¦ATE KEY-----' certs/production/intermediate/*.pem
PASSWORD_ROUNDS=12
PASSWORD_STRENGTH=medium
SECRET_MANAGER_REGION=us-east-1
TOKEN_ENDPOINT=/oauth2/v2/token
Enter your password:⏎Thanks!
What about the secret:⏎⏎1. rotate it
The cookie banner=shown2024 test is flaky
https://x.example:8443/users/bob@corp.example
the password is stored in 1Password
password_confirmation: user.password2
password = request.form["password"]
token = self.tokenizer.next_token()
max_tokens: 4096
password: ${{ secrets.DB_PASSWORD }}
secretName: tls-cert-2024
secretKeyRef:⏎  name: db-creds⏎  key: password
secrets:⏎  - db_password⏎  - api_key_v2
PASSWORD_MIN_LENGTH=12
TOKEN_URL=https://auth.acme.io/oauth2/token
PRIVATE_KEY_PATH=~/.ssh/id_ed25519
api_key: Optional[str] = None
def login(user: str, password: SecretStr) -> Token:
"password": "Password must contain a number"
"forgotPassword": "Forgot your password?"
"password": "Passwort"
Password: required
the password is incorrect
The token is expired, so refresh it.
my password is stored in 1Password
the secret is base64-encoded in the manifest
tests/test_auth.py::test_password_reset PASSED [ 42%]
--- PASS: TestTokenRefresh (0.02s)
PASS: test_parse_v2
pass=118 fail=2 skip=4
commit ‹h40›
"integrity": "sha512-‹b86›=="
image: nginx@sha256:‹h64›
cache_key = "user:1234:profile"
key: ${{ runner.os }}-pip-${{ hashFiles('**/req.txt') }}
Idempotency-Key: ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI‹b43› me@laptop
-----BEGIN CERTIFICATE-----⏎MIIDdzCCAl+gAwIBAgIE‹b44›⏎‹b64›⏎‹b64›⏎-----END CERTIFICATE-----
MIIDdzCCAl+gAwIBAgIE‹b44›⏎‹b64›⏎‹b64›⏎‹b64›
iVBORw0KGgoAAAANSUhEUgAA‹b52›⏎‹b76›⏎‹b76›⏎‹b76›
<img src="data:image/png;base64,iVBORw0KGgo‹b120›">
PublicKey = ‹b43›=
mkdir -p build/out2 && cp -p a b
ssh -p 2222 deploy@host
docker run -u 1000:1000 -p 8080:80 app
mysql -u root -p mydb
psql postgres://app@localhost:5432/app
postgres://user:${DB_PASS}@db/app
postgresql://USER:PASSWORD@HOST:PORT/DB
git clone git@github.com:acme/secret-santa.git
Authorization: Bearer <your-token>
headers = {"Authorization": f"Bearer {token}"}
We use Bearer authentication for all endpoints.
WWW-Authenticate: Basic realm="staging"
Cookie: theme=dark; lang=en-GB
credentials: 'same-origin'
token_type: "bearer"
pad_token = "<|pad|>"
SyntaxError: Unexpected token: '}'
token: IDENTIFIER
Token(kind=NAME, value='foo1')
PWD=/home/amy/src/app2
passwd: files systemd
/etc/passwd:12:daemon:x:1:1
PasswordAuthentication no
password_encryption = scram-sha-256
"jsonwebtoken": "^9.0.2",
"js-tokens": "4.0.0",
secretstorage==3.3.3
id-token: write
password = var.db_password
master_password = random_password.db.result
      + password = (sensitive value)
kms_key_id = "alias/prod-2024"
secret_arn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbC123"
<input type="password" name="password" autocomplete="new-password">
<password>${env.MAVEN_PASS}</password>
<Input password={password2} onChange={setPassword} />
const PASSWORD_RE = /^(?=.*\d).{8,}$/;
ACCESS_TOKEN_KEY = "access_token"
RESET_PASSWORD = "auth/RESET_PASSWORD"
self.password = password1
Password string `json:"password"`
let token: Token<'a> = lexer.peek();
password VARCHAR(255) NOT NULL,
:param password: the user's password
--password PASSWORD   password for the database
--token-file /run/secrets/token
export GITHUB_TOKEN=$(gh auth token)
OPENAI_API_KEY=sk-...
API_KEY=your_api_key_here
DB_PASSWORD=⏎DB_HOST=db1.internal
Enter password:⏎Welcome to MySQL 8.0.36
FATAL: password authentication failed for user "app2"
input_tokens=18234 output_tokens=512
src/auth/token.py:42:def refresh(session):
auth: oauth2
signature: (x: int) -> str
sort_key = "created_at_v2"
gpg --recv-keys ‹h40›
https://docs.google.com/document/d/1‹u43›/edit
sk-learn-compatible-estimator-interface-v2
The key is Ctrl+Shift+P on Linux
Token expires: 2025-03-01T10:00:00Z
def check_password(raw):⏎    ""¦"Return True when it matches.""¦"
tokens = ["hello", "world2", "##ing"]
secret = load_secret("db/prod2")
API_KEY = os.environ.get("API_KEY", "")
TOKEN=process.env.TOKEN
PASSWORD=config.db.password,
connect(host=host, user=user password=pw)
password = getpass.getpass("Password for db1: ")
keys = ["alpha1", "beta22", "gamma3"]
api_keys:⏎  - name: ci-runner1⏎  - name: web2
passwords:⏎  - minimum 12 characters⏎  - rotated every 90 days
Fix the token refresh bug from ‹h40›
Revert "rotate signing key" (‹h40›)
‹h40› Add password reset flow
Cache restored from key: Linux-node-‹h64›
The key fingerprint is:⏎SHA256:‹b43› amy@box
nextPageToken: "‹a40›"
token_address = "0x‹h40›"
sock.connect(("10.0.0.1", 8080))
button.connect("clicked", "on_click2")
db.connect("localhost", "app_db2")
login as root/admin2 is disabled
kind: Secret⏎metadata:⏎  name: db2-creds⏎type: Opaque⏎data:⏎  password: {{ .Values.pw | b64enc }}
imagePullSecrets:⏎  - name: regcred2
existingSecret: postgres-auth-v2
variable "db_password" {⏎  type = string⏎  description = "Master password for RDS"⏎}
<label for="password">Password</label>
<a href="/forgot-password">Forgot it?</a>
<button id="show-password" class="btn">Show</button>
<td class="token">identifier</td>
password_hash = bcrypt.hashpw(pw, salt)
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
expect(password).toHaveLength(12)
 ✓ rejects a short password (12ms)
auth/password.go:31:2: undefined: bcrypt2
Compiling secrecy v0.8.0, tokenizers v0.15.2
warning: unused variable: `password2`
error[E0425]: cannot find value `api_key` in this scope
The password was reset 2024-05-01T10:22Z by ops
Change the password field to type=password2
Set the secret to v2-rotated in the next sprint
The password is case-sensitive.
My API key is rate-limited at 60req/min
Passwords: bcrypt, cost 12
usage: login [-u USER] [-p PASSWORD]
zip -r out.zip src -x '*.pyc'
AUTH=oauth2-proxy
NEXT_PUBLIC_AUTH=auth0-spa
token_budget: 200_000
first pass: 3.2s, second pass: 1.1s
secret: true
password: z.string().min(8),
const token = await getToken({ req });
password: formData.password2,
apiKey: config.apiKeyV2,
secret_key = settings.SECRET_KEY
SECRET_KEY = env.str("SECRET_KEY")
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD=%DB_PASSWORD%
password = None  # set later
token = tokens[i+1]
if token == "EOF":
if key == "ArrowUp2":
if password != "":
assert user.password != "plaintext"
"token": "punctuation.definition.string.begin"
"key": "ctrl+shift+f12"
"author": "Amy Chen <amy@acme.io>"
"passwordStrength": "Weak"
passwordLabel: 'Kennwort'
secrets:⏎  db_password:⏎    file: ./db_password.txt⏎  cert2:⏎    external: true
credentials:⏎  profile: prod-eu1⏎  region: eu-west-1
secrets: inherit
salt = os.urandom(16)
salt_rounds: 10
mnemonic = "mov"
mnemonic: ADDI
salt: 2 tsp
All 42 tests passed in 3.21s on Python3.12
pass 2 of 3: Optimizing LLVM#12
Login page returns HTTP500 for user Amy
Fixed login bug, see Acme/Web#1234
The password reset mail goes to Amy2@example.com
Use a password manager like KeePassXC2
the token count was 128k
the secret sauce is gRPC-over-HTTP2
Your token: https://acme.io/settings/tokens
API key: see the wiki
Password: same as before
Password: (leave blank)
[sudo] password for amy2:
Permission denied (publickey,password).
Warning: Permanently added key 'SHA256:‹b43›' to known hosts
h1:‹b43›=
sha384-‹b64›
/9j/4AAQSkZJRgABAQ‹b46›⏎‹b64›
server.crt:4:‹b64›
docker login -u amy --password-stdin ghcr.io
kubectl get secret db-creds2 -o jsonpath='{.data.password}'
ALTER ROLE app PASSWORD NULL;
UPDATE users SET password = $1 WHERE id = $2
Signed-off key rotation: build ‹h32› deployed
password_field = form.fields["password2"]
new_password = validated_data.pop("password1")
user.set_password(raw_password)
accessToken: res.data.access_token,
Token: tok.String(),
pub secret: Arc<Secret32>,
private_key: ed25519.PrivateKey
api_key: str = Field(..., alias="API_KEY")
password: Annotated[str, MinLen(8)]
export const TOKEN_KEY = 'app.auth.token.v2';
const SECRET_HEADER = "X-Hub-Signature-256";
STORAGE_KEY = "todos-vuejs-2.0"
API_KEY=<paste here>
SECRET_KEY=changeme  # see docs
PASSWORD_LOGIN=disabled
USE_API_KEY=yes
REQUIRE_PASSWORD=1
TOKENIZERS_PARALLELISM=false
vault_password_file = .vault_pass
password: !vault |
secret: projects/acme/secrets/db/versions/3
password: op://Prod/db/password
key: tls.crt
- key: node-role.kubernetes.io/control-plane
secretProviderClass: azure-kv2
"passport": "^0.7.0",
"passport-oauth2": "1.8.0"
"@types/jsonwebtoken": "workspace:*"
"token": "USDC"
"passes": "mem2reg,instcombine"
ok  ⇥github.com/acme/auth/token⇥0.412s
PASS src/auth/Login2.test.tsx (5.1 s)
test_password[Abc123] PASSED
KeyError: 'access_token'
TypeError: password.trim is not a function
invalid token: unexpected EOF at offset 12
level=info msg="token refreshed" user=amy2 dur=12ms
level=warn user=amy password=missing
-rw------- 1 amy amy 411 Jan 3 secret.key
modified:   config/secrets.yml.enc
the key is 2048-bit RSA
the password is 32+ chars long
Is the token still valid for user U024BE7LH2?
Rename apiKey to apiKeyV2 everywhere
rename password to password_hash2
The secret: keep functions small.
Pass --no-verify to skip the hook
Password managers: Bitwarden, 1Password
token bucket test for TestRateLimiterHTTP2BurstV3
Basic authentication/authorization2 is documented below
const password = useRef(null);
password: hashedPassword
token = response.json()["token"]
self._api_key = api_key or default_key
secret := os.Getenv("APP_SECRET")
apiKey: process.env.OPENAI_KEY!,
password_confirm = forms.CharField(widget=PasswordInput)
type Token = string | undefined;
login(user, password, remember=True)
signal.connect(self, "pressed", "_on_Button2_pressed")
DB_PASSWORD=${DB_PASSWORD:?missing}
JWT_SECRET_FILE=/run/secrets/jwt
ACCESS_TOKEN_EXPIRE_MINUTES=30
GIT_COMMIT=‹h40›
PRICE_ID=price_‹a24›
MODEL_NAME=Qwen2.5-Coder-32B-Instruct-GPTQ-Int4
key_name = "deployer-2024"
secret_id = aws_secretsmanager_secret.db.id
password: "{{ vault_db_password }}"
tokenUrl: /api/v1/login
secrets:⏎  - source: site_key2⏎    target: /etc/site.key
"password_too_short": "Use at least 8 characters"
"Show password": "Afficher le mot de passe"
"key": "PROJ-1042"
<PasswordBox x:Name="Password1" />
<key>CFBundleVersion</key>⏎<string>1.0.3</string>
docker run -d -u app -p 5432:5432 postgres:16
rsync -avP -e 'ssh -p 2200' a host:b
curl -u "$USER:$TOKEN" https://a.io
redis://localhost:6379/0
https://github.com/acme/app/blob/‹h40›/auth/token.go
Set-Cookie: session=; Max-Age=0
312 passed, 2 skipped in 14.02s
FAILED tests/test_token.py::test_expiry - assert 3599 == 3600
[PASS] testTransfer2() (gas: 31245)
Tokens: 12.4k in, 1.1k out
error: secret "db-creds-v2" not found
Access denied for user 'app'@'10.0.0.5' (using password: YES)
Password last set  3/14/2024 9:02:11 AM
duplicate key value violates unique constraint "users_email_key2"
the password is whatever you set in step 2
Passwords are hashed with PBKDF2-HMAC-SHA256
The token is JWT-encoded and lasts 15min
Keep the secret out of git, please.
API key: ask Dana for one
second pass: fix typos
Move the password check to auth_v2.py
-----BEGIN PUBLIC KEY-----⏎‹b64›⏎‹b60›==⏎-----END PUBLIC KEY-----
user session toolu_01‹a22› ended
# TODO: password = read from keyring
""")

# Written after the rules were first tuned. The rules have since been mended for these too.
# No rule was fitted to these. Once one is, move them above and write new ones.
HELD_OUT_SECRETS = cases(r"""
N8N_ENCRYPTION_KEY=«‹a32›»
export MYSQL_PWD='«d0lphin tank»'
SMTP_PASSWORD=«abcd-efgh-ijkl-mnop»
NEXTAUTH_SECRET="«‹b43›=»"
  31⇥BASIC_AUTH_PASS=«Gate^keeper4»
ADMIN_PASSWORD_STAGING=«St4ge&Left»
deploy/.env:4:DD_APP_KEY=«‹h40›»
database:⏎  credentials:⏎    password: "«Ya#ml: tricky1»"
  keystorePassword: «jks-St0re»
webhook_secrets:⏎  - «‹a28›»
data:⏎  .dockerconfigjson: «eyJhdXRocyI6‹a80›»
env:⏎  - name: API_SECRET⏎    value: «‹l32›»
{"secret":"«‹U32›»","digits":6}
{"smtp": {"auth": {"user": "bot", "pass": "«N0demailer!»"}}}
"SecretString": "{\"password\":\"«Aws-S3cret9»\"}"
[database]⏎passwd = «ini.File.77»
<bindPassword>«Ld@pBind3»</bindPassword>
<add name="Db" connectionString="Server=.;User Id=sa;Password=«W3b.config»;" />
jdbc:mysql://db/shop?user=app&password=«Jdbc*pass1»&useSSL=false
mongodb://root:«M0ngo:colon»@m1:27017,m2:27017/admin
rediss://default:«‹a40›»@eu1.upstash.io:6379
pip install --index-url https://ci:«‹a24›»@pypi.acme.io/simple pkg
mariadb -u amy --password='«Mar1a db!»'
curl -sS -u admin:«Jenk1ns-ci» http://ci:8080/api/json
helm registry login r.acme.io -u amy -p «harb0rMaster»
argocd login cd.acme.io --username admin --password «‹a16›»
xfreerdp /u:amy /p:«Rdp!Desk7» /v:10.0.0.9
doctl auth init -t «‹h64›»
X-Vault-Token: hv¦s.«‹u40›»
< set-cookie: auth_token=«‹h40›»; Secure
Authorization: Bearer «‹d2›|‹a40›»
default login anonymous password «ftp-Gu3st»
https://acme.file.core.windows.net/s?se=2026-01-01&sig=«‹a20›%2B‹a22›%3D»
https://app.acme.io/invite?token=«‹u32›»
provider "cloudflare" {⏎  api_token = "«‹u40›»"⏎}
root_password_value = "«Tfv4rs#1»"
String password = "«j4va.Lang»";
const client = new Redis({ password: `«t3mplate-lit»` })
app.config["SECRET_KEY"] = "«flask-is-fun-42»"
smtp.Auth(smtp.PlainAuth("", "bot", "«G0mail#pw»", host))
@api_key "«‹a32›»"
os.environ.setdefault("DB_PASSWORD", "«Dj4ngo!dev»")
GRANT ALL ON *.* TO 'a'@'%' IDENTIFIED BY '«gr4nt-all»';
my github token: «‹h40›»
password for the zip is «Arch1ve2024»
Temporary password: «xK4-mP9-qT2»
just use «Welc0me!23» as the password
the staging login is qa@acme.io / «Qa-t3ster!»
key: «‹a32›»⏎secret: «‹a48›»
12→-----BEGIN OPENSSH PR¦IVATE KEY-----⏎13→«b3BlbnNzaC1rZXktdjE‹b51›»⏎14→«‹b70›»
""")

HELD_OUT_NEAR_MISSES = cases(r"""
const { password, email } = req.body;
password = password.strip()
token: CancellationToken,
authToken = useAuthStore((s) => s.token)
secret_value = client.get_secret(name).value
if not api_key: raise ValueError("api_key missing")
func (s *Store) Token(ctx context.Context) (*oauth2.Token, error) {
password: Joi.string().required(),
key = f"user:{uid}:v2"
PASSWORD_FIELD = "password1"
API_KEY=${API_KEY:-}
SECRET_NAME=prod/app/db2
MAX_OUTPUT_TOKENS=32000
BUILD_ID=‹a24›
AUTH_PROVIDER=auth0
password_file: /etc/prometheus/pw1
automountServiceAccountToken: false
key: app.kubernetes.io/name
privateKeySecretRef:⏎  name: letsencrypt-prod2
token: ${{ github.token }}
"password": {"type": "string", "minLength": 8}
"resetPassword.title": "Choose a new one"
"keywords": ["oauth2", "jwt", "password"]
"publicKeyToken": "b77a5c561934e089"
<input name="token" value="">
<Route path="/reset-password/:token" element={<Reset />} />
password = data.aws_ssm_parameter.db.value
docker run -p 127.0.0.1:6379:6379 redis:7
git log -p HEAD~3 -- auth/
mysql -h db -P 3307 -u app -p
ssh -i ~/.ssh/key2.pem ec2-user@10.0.0.8
https://user@bitbucket.org/acme/repo.git
amqp://guest:<password>@localhost
Authorization: required for all v2 routes
test auth::token::parses_rs256 ... ok
Tests: 3 failed, 97 passed, 100 total
pass rate: 0.93
npm ERR! code E401 Incorrect or missing password.
jwt.exceptions.InvalidTokenError: Signature has expired
Loaded 50257 tokens from vocab-gpt2.json
Key ID: ‹h16›
secret/db-creds2 created
The password must contain 1 digit and 1 symbol.
the password was wrong 3 times
Our token is ERC20-compatible
The secret is in Vault under kv/prod2
Password reset: done in PR #412
I'll pass user_id2 to the handler
token: see RFC6750 section 2
certificate:⏎MIIFazCCA1OgAwIBAgIR‹b44›⏎‹b64›
""")
