"""A credential's value is refused, however it is spelled. All values here are made up."""

import pytest

from gitstore.base.secrets import kind_in, masked

V = "Kp4nOtReal93"
LONG = f"{V}wQ7{V}"
CREDENTIALS = [
    *(f"{name}={V}" for name in ("DB_PASSWORD", "DB_PASS", "api_key", "SECRET_KEY_BASE", "token")),
    f"export PGPASSWORD='{V}'",
    f"DB_PASSWORD = {V}",
    f"DB_PASSWORD=${V}",
    f"API_KEY={V}\r\n",
    f"Set `REDIS_PASSWORD={V}` first.",
    f'password: str = "{V}"',
    f'clientSecret := "{V}"',
    f"'password' => '{V}',",
    f'os.environ["API_TOKEN"] = "{V}"',
    f"aws_secret_access_key = {LONG}/a+b",
    f"//registry.example.com/:_authToken={LONG}",
    f"db:\n  password: {V}\n  port: 5432",
    f"- name: DB_PASSWORD\n  value: {V}",
    f"**Password:** `{V}`",
    f"Passwort: {V}",
    f'{{"user": "app", "password":"{V}"}}',
    f'"{{\\"apiKey\\": \\"{V}\\"}}"',
    f"<password>{V}</password>",
    f"Authorization: Bearer {LONG}",
    f'headers={{"Authorization": "Token {LONG}"}}',
    f"X-Api-Key: {V}",
    f"PRIVATE-TOKEN: {V}",
    f"Cookie: theme=dark; sessionid={LONG}",
    f"Server=db;Uid=app;Pwd={V};",
    f"AccountName=shop;AccountKey={LONG}==;",
    f"host=db user=app password={V} dbname=shop",
    f"app:{V}@tcp(db:3306)/shop",
    f"postgres://app:{V}@db/app",
    f"redis://:{V}@[::1]:6379",
    f"https://{LONG}@git.example.com/shop.git",
    f"https://files.example.com/a?v=2&sig={LONG}%3D",
    f"https://api.example.com/v1?access_token={V}&page=2",
    f"mysqldump -u root -p{V} shop",
    f"mysql --password={V} shop",
    f"deploy --api-token {V}",
    f"curl -sS \\\n  -u admin:{V} https://ci.example.com",
    f"sshpass -p {V} ssh box",
    f"docker login -u ci -p '{V}' registry.example.com",
    f"redis-cli -h cache -a {V}",
    f"CREATE USER app WITH PASSWORD '{V}';",
    f"eyJhbGciOiJub25lIn0.eyJzdWIiOiJub2JvZHkifQ.{LONG}",
    f"https://hooks.slack.com/services/T1/B2/{LONG}",
    f"https://discord.com/api/webhooks/123456/{LONG}",
    f"https://chat.example.com/hooks/{LONG}",
    f"The password for the test account is {V}.",
    *(f"{name}={LONG}" for name in ("OPENAI_KEY", "GITHUB_PAT", "API_KEYS", "TOKEN_STAGING")),
    f"dbPass: {V}",
    f"ENV DB_PASSWORD {V}",
    f"define('DB_PASSWORD', '{V}');",
    f"password: |\n  {V}",
    f"DB_PASSWORD=${{DB_PASSWORD:-{V}}}",
    f"VAULT_TOKEN=hvs.{LONG}",
    f"keytool -storepass {V}",
    f"twine upload -u ci -p {V}",
    f"jdbc:oracle:thin:scott/{V}@db:1521:orcl",
]
PLAIN_WORDS = [
    "DB_PASSWORD=swordfish",
    "password: swordfish",
    "JWT_SECRET: swordfish",
    "deploy --password swordfish",
    "CREATE USER app WITH PASSWORD 'swordfish';",
    '{"password": "correct horse battery"}',
    "password=hunter2",
    "PASSWORD=Summer2024!",
    "DB_PASSWORD=12345678",
    "Authorization: Basic dXNlcjpzd29yZGZpc2g=",
    "postgres://app:swordfish@db/app",
]
HARMLESS = [
    "password = models.CharField(max_length=128)",
    "docker run -d mongo -p 27017:27017",
    "After login run mkdir -p build/out",
    "GOOGLE_APPLICATION_CREDENTIALS=service-account.json",
    "SECRET_KEY=change-me-in-production",
    "AUTH=oidc",
    "cargo test login -p server",
    "cache_key: 8f14e45fceea167a5a36dedd4bea2543",
    '"password": "Password must be at least 8 characters"',
    "https://example.com:8080/a@b",
    "ssh://git@example.com:22/repo",
    *(f"postgres://app:{blank}@db" for blank in ("password", "${PW}", "$PW", "<pw>", "****", "%s")),
    *(
        f"DB_PASSWORD={blank}"
        for blank in ("$SECRET", "…", "changeme", "your-password", "xxxxxxxx")
    ),
    "DB_PASSWORD=$(vault read db)",
    "DB_PASSWORD= and nothing",
    "Set `DB_PASSWORD=` in .env",
    "API_KEY=YOUR_API_KEY_HERE",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'password: "{{ vault_db_password }}"',
    "password: !secret db_password",
    *(f"password: {kind}" for kind in ("str", "string;", "Optional[str]", "SecretStr", "&str")),
    "def login(user: str, password: str | None = None, token: bytes = b'')",
    "apiKey?: string",
    "token: Uint8Array",
    'password=os.environ["PW"]',
    "password = process.env.DB_PASSWORD",
    "connect(password=db_password, token=token)",
    "token=get_token()",
    "if password == other",
    "max_tokens=4096 bypass=always OLDPWD=/home/a1",
    "PASSWORD_FILE=/run/secrets/db",
    "password_min_length: 12",
    "id-token: write",
    "credentials: 'same-origin'",
    "Password: ask the team lead.",
    "The password is stored in 1Password, and the token is base64-encoded.",
    "The password is argon2id-hashed. Rotate the secret every 90 days.",
    "First pass: lint",
    "Authorization: Bearer <token>",
    "Authorization: Bearer $TOKEN",
    "Use Bearer authentication, or Basic auth.",
    "mysql -u root -p shop",
    "curl -u $USER:$PASSWORD https://ci.example.com",
    "docker login --password-stdin; mkdir -p build2/out; docker run -u 1000:1000 -p 8080:80 app",
    "Pass --token or --password when asked.",
    "https://hooks.slack.com/services/T000/B000/XXXXXXXXXXXXXXXXXXXXXXXX",
    "src/hooks/useAuthenticatedSession2FactorPrompt",
]


def test_each_spelling_is_found_and_can_be_shown_without_its_value():
    assert [text for text in CREDENTIALS + PLAIN_WORDS if not kind_in(text)] == []
    assert [text for text in CREDENTIALS if V in masked(text)] == []


def test_stand_ins_types_code_and_prose_pass():
    assert [(text, kind_in(text)) for text in HARMLESS if kind_in(text)] == []


@pytest.mark.parametrize("words", [["nxm", "remember", "--introduction", "db"], ["nxc", "send"]])
def test_it_is_refused_without_being_repeated_unless_it_is_allowed(repo, words):
    tip, text = repo.tip, f"password: {V}"
    said = repo.refusal(*words, text)["msg"]
    assert "--allow-secret" in said and V not in said and repo.tip == tip
    assert repo.run(*words, text, "--allow-secret").stderr == ""


def test_doctor_names_what_is_stored_with_a_command_that_erases_it(repo):
    repo.remember("db", f"DB_PASSWORD={V}", allow_secret=True)
    repo.remember("db", "Ask the vault.")
    (found,) = (f for f in repo.ws.doctor().findings if f.check == "secrets")
    assert found.level == "warning" and "memory 'db'" in found.detail and V not in found.detail
    repo.run(*found.detail.split("`")[1].split(), "--yes")
    assert [f.level for f in repo.ws.doctor().findings if f.check == "secrets"] == ["ok"]
    assert repo.bodies() == {"db": "Ask the vault."}
