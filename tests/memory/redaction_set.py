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
""")

# Written after the rules were first tuned. The rules have since been mended for these too.
LATER_SECRETS = cases(r"""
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
""")

LATER_NEAR_MISSES = cases(r"""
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
""")
