from pathlib import Path

import pytest

from segue.memory.redaction import redact

S = "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0xLq2Rt"


@pytest.mark.parametrize(
    "shape",
    [
        *("sk-ant-api03-{}", "sk-ant-oat01-{}", "sk-proj-{}", "sk-{}", "ghp_{}", "github_pat_{}"),
        *("glpat-{}", "xoxb-{}", "AIza{}", "sk_live_{}", "npm_{}", "hf_{}"),
        "eyJhbGciOiJIUzI1.eyJzdWIi.{}",
        "postgres://app:{}@db/main",
        "https://{}@git.example/x",
        "Authorization: Bearer {}",
        "export PGPASSWORD={}; psql",
        "AWS_SECRET_ACCESS_KEY={}",
        '{{"api_key": "{}"}}',
        '{{\\"password\\": \\"{}\\"}}',
        "db_password: {}",
        "clientSecret = '{}'",
        "GITHUB_TOKEN={}",
        "tool --password {}",
        "mysql -u root -p{} db",
        "curl -u me:{} host",
        *("my password is {}", "my api key: {}", "API key is {}", "my token is {}"),
        *("**Password:** {}", "**Password**: {}", "<password>{}</password>", "password：{}"),
        *("os.environ['DB_PASSWORD'] = '{}'", "password: str = '{}'", "apiKey: string = '{}';"),
        *("STRIPE_KEY={}", "APP_KEY=base64:{}", "PASS={}", "DB_PASSWORD_PROD={}", "API_KEY_2={}"),
        *("ENV DB_PASSWORD {}", "Uid=sa;Pwd={};", '{{"pass":"{}"}}', "WITH PASSWORD '{}'"),
        *("PGPASSWORD='%{}'", 'password: "*{}"', "IDENTIFIED BY '{}'", "gsk_{}", "xai-{}"),
        *("postgres://bob:%40{}@db", "postgres://bob@corp.example:{}@db", "redis-cli -a {}"),
        *("aws configure set aws_secret_access_key {}", "docker login -u me -p {}"),
        "PASSWORD=" + "{0}" * 30,
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\ncut short",
    ],
)
def test_a_secret_goes_and_its_surroundings_stay(shape):
    found = redact(f"before {shape.format(S)} after")
    assert S[:8] not in found
    assert S[-8:] not in found
    assert found.startswith("before ")
    assert found.endswith(" after")
    assert redact(found) == found


@pytest.mark.parametrize(
    "text",
    [
        "PGPASSWORD=hunter",
        "password: hunter",
        'password = "a hunter b"',
        "AKIAHUNTER0123456789",
        "password=hunter2secret",
    ],
)
def test_short_passwords_too(text):
    assert "hunter" not in redact(text).lower()


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000, toolu_01FwZv79ztE4K77Ht6TmB1hc",
        "max_tokens=4096, token: the next word, tokens = 175000",
        "the password is required; password: must be long",
        'password = os.environ["DB"]; token = lexer.next_token(); secret=secret',
        "API_KEY=$API_KEY PASSWORD=${PASSWORD} password: str",
        "task-management-and-risk-assessment-workflow, disk_live_migration_2024abc",
        "Use --password flag instead, or --secret and --verbose; second_pass=results",
        "the password is argon2id hashed, and the secret is base64 encoded",
        "test_login_password: AssertionError in /etc/passwd:12",
        "PRIMARY_KEY=user_id2 sort_key=lambda PUBLIC_KEY=9fceb02d0ae598e95dc970b7 bypass=route66",
        "<password>${DB}</password> password: ******** pass test_2024 --- PASS: TestParse2",
        "http://localhost:8080/a@b ssh://git@host:22/x PWD=/home/me key=value",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_nothing_secret_is_stored_or_left_half_cut(hook, transcript, segue, home):
    token = f"ghp_{S}"
    transcript.user(f"use {token}").bash(f"export PGPASSWORD={S}; psql")
    for padding in range(270, 310, 10):
        transcript.bash("env", "x" * padding + f" {token} " + "y" * 2000)
    hook("UserPromptSubmit", prompt=f"use {token}")
    (folder,) = Path(home.path("runs")).iterdir()
    (folder / "note.md").write_text(token)
    hook("PreCompact", trigger="auto")
    shown = str(hook("SessionStart", source="compact")) + segue("recall", "psql").out
    stored = b"".join(p.read_bytes() for p in Path(home.root).rglob("*") if p.is_file())
    assert "PGPASSWORD=[redacted]; psql" in shown
    assert S[:5] not in shown
    assert S[:5].encode() not in stored
