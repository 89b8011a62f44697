// Runs a burst with the job interface of Intel's ipsec-mb, whose calls are macros.
// It has no SM4, which is left to OpenSSL.

#include <intel-ipsec-mb.h>
#include <openssl/evp.h>
#include <stdalign.h>
#include <string.h>

// In the order of `CIPHERS` in main.rs.
enum algorithm {
    NEA1, NEA2, NEA3, NIA1, NIA2, NIA3, SNOW_V_GCM,
    AES_CBC, AES_CBC_OPEN, AES_ECB, SM4_CBC, SM4_CBC_OPEN, SM4_ECB,
};

// As `Packet` in peer.rs.
struct packet {
    uint8_t tag[16];
    // The peer's NIA2 reads COUNT, BEARER and DIRECTION from before the message: all zeros here.
    uint8_t prefix[48];
    uint8_t bytes[8000];
};

static IMB_MGR *manager;
static alignas(16) uint8_t key[32], iv[16], round_keys[240], inverse_keys[240], subkeys[2][16];
static snow3g_key_schedule_t snow_key;
static EVP_CIPHER_CTX *sm4[SM4_ECB + 1];

// Returns the name of the instructions that the library chose.
const char *peer_start(const uint8_t key_bytes[32]) {
    static const char *const NAMES[IMB_ARCH_NUM] = {"none", "no-aesni", "sse", "avx", "avx2", "avx512"};
    IMB_ARCH arch;
    manager = alloc_mb_mgr(0);
    init_mb_mgr_auto(manager, &arch);
    memcpy(key, key_bytes, sizeof key);
    IMB_AES_KEYEXP_128(manager, key, round_keys, inverse_keys);
    IMB_AES_CMAC_SUBKEY_GEN_128(manager, round_keys, subkeys[0], subkeys[1]);
    IMB_SNOW3G_INIT_KEY_SCHED(manager, key, &snow_key);
    for (enum algorithm algorithm = SM4_CBC; algorithm <= SM4_ECB; algorithm++) {
        const EVP_CIPHER *mode = algorithm == SM4_ECB ? EVP_sm4_ecb() : EVP_sm4_cbc();
        sm4[algorithm] = EVP_CIPHER_CTX_new();
        EVP_CipherInit(sm4[algorithm], mode, key, iv, algorithm != SM4_CBC_OPEN);
        EVP_CIPHER_CTX_set_padding(sm4[algorithm], 0);
    }
    return NAMES[arch];
}

static void describe(IMB_JOB *job, enum algorithm algorithm, struct packet *packet, size_t len) {
    job->cipher_mode = IMB_CIPHER_NULL;
    job->hash_alg = IMB_AUTH_NULL;
    job->cipher_direction = IMB_DIR_ENCRYPT;
    job->chain_order = IMB_ORDER_CIPHER_HASH;
    job->src = job->dst = packet->bytes;
    job->cipher_start_src_offset_in_bytes = job->hash_start_src_offset_in_bytes = 0;
    job->msg_len_to_cipher_in_bytes = len;
    job->msg_len_to_hash_in_bits = 8 * len;
    job->enc_keys = key;
    job->iv = iv;
    job->key_len_in_bytes = job->iv_len_in_bytes = 16;
    job->auth_tag_output = packet->tag;
    job->auth_tag_output_len_in_bytes = 4;
    switch (algorithm) {
    case NEA1:
        job->cipher_mode = IMB_CIPHER_SNOW3G_UEA2_BITLEN;
        job->enc_keys = &snow_key;
        job->msg_len_to_cipher_in_bits = 8 * len;
        break;
    case NEA2:
        job->cipher_mode = IMB_CIPHER_CNTR;
        job->enc_keys = round_keys;
        break;
    case NEA3:
        job->cipher_mode = IMB_CIPHER_ZUC_EEA3;
        break;
    case NIA1:
        job->hash_alg = IMB_AUTH_SNOW3G_UIA2_BITLEN;
        job->u.SNOW3G_UIA2._key = &snow_key;
        job->u.SNOW3G_UIA2._iv = iv;
        break;
    case NIA2:
        job->hash_alg = IMB_AUTH_AES_CMAC_BITLEN;
        job->src = packet->prefix + sizeof packet->prefix - 8;
        job->msg_len_to_hash_in_bits += 64;
        job->u.CMAC._key_expanded = round_keys;
        job->u.CMAC._skey1 = subkeys[0];
        job->u.CMAC._skey2 = subkeys[1];
        break;
    case NIA3:
        job->hash_alg = IMB_AUTH_ZUC_EIA3_BITLEN;
        job->u.ZUC_EIA3._key = key;
        job->u.ZUC_EIA3._iv = iv;
        break;
    case SNOW_V_GCM:
        job->cipher_mode = IMB_CIPHER_SNOW_V_AEAD;
        job->hash_alg = IMB_AUTH_SNOW_V_AEAD;
        job->key_len_in_bytes = 32;
        job->msg_len_to_hash_in_bytes = len;
        job->auth_tag_output_len_in_bytes = 16;
        job->u.SNOW_V_AEAD.aad = iv;
        job->u.SNOW_V_AEAD.aad_len_in_bytes = 0;
        break;
    case AES_CBC_OPEN:
        job->cipher_direction = IMB_DIR_DECRYPT;
        job->dec_keys = inverse_keys;
        // fall through
    case AES_CBC:
    case AES_ECB:
        job->cipher_mode = algorithm == AES_ECB ? IMB_CIPHER_ECB : IMB_CIPHER_CBC;
        job->enc_keys = round_keys;
        break;
    default:
        break;
    }
}

// Every nonce is zeros. The jobs skip the library's checks, which is its fastest way.
void peer_run(enum algorithm algorithm, struct packet *packets, size_t count, size_t len) {
    for (size_t index = 0; index < count; index++) {
        if (algorithm >= SM4_CBC) {
            int written;
            EVP_CipherInit_ex(sm4[algorithm], NULL, NULL, NULL, iv, -1);
            EVP_CipherUpdate(sm4[algorithm], packets[index].bytes, &written, packets[index].bytes, len);
            continue;
        }
        describe(IMB_GET_NEXT_JOB(manager), algorithm, &packets[index], len);
        IMB_JOB *done = IMB_SUBMIT_JOB_NOCHECK(manager);
        while (done) done = IMB_GET_COMPLETED_JOB(manager);
    }
    while (IMB_FLUSH_JOB(manager)) {}
}
