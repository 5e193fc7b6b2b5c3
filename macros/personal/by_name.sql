{# {category, confidence} when a column's name and type say that it holds personal data; else none. #}
{% macro personal_by_name(relation, column) %}
  {% set re, words = modules.re, dex.name_words(column.name) %}
  {% if column.family == 'boolean' or re.search('^(is|has|num|count|n)_', words) %}
    {{ return(none) }}
  {% endif %}
  {% set is_time = column.family in ['date', 'timestamp', 'instant'] %}
  {% set is_number = column.family in ['integer', 'decimal', 'float'] %}
  {% set held_as = 'time' if is_time else 'number' if is_number else 'text' %}
  {% set bare = re.sub('(_?\\d+|_(' ~ dex.personal_words().qualifiers ~ '))+$', '', words) %}
  {% for category, confidence, kinds, pattern in dex.personal_names() if held_as in kinds %}
    {% if re.search(pattern, bare) or re.search(pattern, words) %}
      {% set suits_a_place = category in ['address', 'location'] or bare == 'full_name' %}
      {% set is_exempt = (suits_a_place and dex.is_of_a_place(relation, words)) or re.search('^(gl|ledger)_', words) %}
      {{ return(none if is_exempt else {'category': category, 'confidence': confidence}) }}
    {% endif %}
  {% endfor %}
  {% if held_as == 'text' and bare in ['name', 'display_name', 'legal_name', 'real_name', 'nm'] %}
    {% set of_people = '(^|_)(' ~ dex.personal_words().people ~ ')(_(profile|detail|account|record))?$' %}
    {% if re.search(of_people, dex.entity_of(relation.name)) %}
      {{ return({'category': 'name', 'confidence': 0.8}) }}
    {% endif %}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# A shop's address is a place's, not a person's. #}
{% macro is_of_a_place(relation, words) %}
  {% set place = '(^|_)(' ~ dex.personal_words().places ~ ')' %}
  {% set re = modules.re %}
  {% set found = re.search(place ~ '_', words) or re.search(place ~ '$', dex.entity_of(relation.name)) %}
  {{ return(found is not none) }}
{% endmacro %}


{% macro personal_words() %}
  {{ return({
    'people': 'customer|cust|user|usr|client|employee|emp|person|member|patient|pat|pt|contact|staff|owner|author'
      ~ '|buyer|guest|student|driver|recipient|sender'
      ~ '|manager|mgr|subscriber|applicant|candidate|\\w*holder|passenger|pax|traveller|traveler|lead|rep|agent'
      ~ '|assignee|requester|reporter|reviewer|approver'
      ~ '|beneficiary|payee|payer|borrower|guarantor|insured|insd|mbr|renter|hirer|purchaser|complainant|citizen'
      ~ '|subscr|host|trainer|coach|operator|inspector|chef|server|officer|caseworker|claimant|tenant|donor|attendee'
      ~ '|participant|consignee|courier|rider|guardian|spouse|kin|dependent'
      ~ '|teacher|instructor|tutor|advisor|doctor|physician|nurse|clinician|practitioner|pharmacist|prescriber'
      ~ '|signer|signatory|signed_by|player|visitor|caller|worker'
      ~ '|volunteer|fundraiser|trustee|landlord|occupant|resident|seller|shopper|recruiter|interviewer|referee'
      ~ '|witness|nominee|adjuster|technician|parent_guardian',
    'places': 'store|shop|warehouse|depot|hub|branch|office|airport|station|port|hotel|venue|campus|facility|clinic'
      ~ '|hospital|site|plant|restaurant|city|region|country|school',
    'qualifiers': 'c|annual|monthly|yearly|hourly|enc|encrypted|masked|full|contact|on_file|home|work|office|mobile'
      ~ '|primary|secondary|personal|business|main|alt|billing|shipping|last|line|amount|amt|usd|eur|gbp|deg|degrees'
      ~ '|raw|clean|normalized|lower|text|txt|value|hash|hashed|sha|md|e|code|cd|desc|description|dt',
  }) }}
{% endmacro %}


{# [category, confidence, how such a value is held, a pattern for the end of its name]. #}
{% macro personal_names() %}
  {% set number, rows = '(_?(number|num|nbr|no|nr))', [] %}
  {% for category, confidence, kinds, pattern in [
    ['email', 0.9, 'text', 'e_?mails?(_?addr(ess)?)?'],
    ['network', 0.7, 'text', 'ip(_?addr(ess)?|v4|v6)?|(mac|remote|client)_addr(ess)?|imei|imsi|idfa|gaid'],
    ['phone', 0.9, 'text number', '((tele|cell|mobile_?)?phone|fax|tel|msisdn|whatsapp)' ~ number ~ '?'
      ~ '|(mobile|mob|cell|contact|caller|ph)' ~ number],
    ['phone', 0.7, 'text', 'mobile|cell'],
    ['name', 0.9, 'text', '(first|last|middle|full|given|family|maiden|nick|sur|fore|user|preferred|f|l'
      ~ '|' ~ dex.personal_words().people ~ ')_?(name|nm)|name_on_(card|account)'
      ~ '|(real|maiden|billing|shipping|bill_to|ship_to)_?name|next_of_kin'],
    ['birth_date', 0.9, 'text number time', 'dob|date_(of_)?birth|(birth|brth)_?(date|dt|day|year)|year_of_birth'
      ~ '|born(_on)?'],
    ['government_id', 0.95, 'text number',
      '(ssn|sin|nino|social_security|passport|nat(ional|l)?_(id|insurance)|(tax(_?payer)?|gov(ernment|t)?)_id'
      ~ '|driv(ers?|ing)_?licen[cs]e|aadhaar|cpf|mrn|medical_record|i?tin|nric|pesel|bsn|personal_id)' ~ number ~ '?'
      ~ '|(ni|nhs|dl|medicare|id_card|id_document|id_doc|licen[cs]e|lic|visa|voter)' ~ number],
    ['financial', 0.9, 'text number',
      '((credit_|debit_)?card|cc|account|acct|routing)' ~ number ~ '|pan|cvv|cvc|iban|(bank|debit)_(account|acct)'
      ~ '|sort_code|salary(_expectation)?|wage|compensation|(gross|net|base)_pay'
      ~ '|(annual|household|monthly|yearly)_income'],
    ['credential', 0.95, 'text', 'password|passwd|pwd|passcode|(access|refresh|auth|api|session|reset|bearer'
      ~ '|oauth)_?token|(api|secret|private)_?key|secret|security_answer|pin|otp|(recovery|backup)_codes?|jwt'],
    ['address', 0.8, 'text', 'street(_name)?|addr(ess)?(_?ln)?'],
    ['address', 0.6, 'text number', 'zip(_?code)?|post(al)?_?(code|cd)'],
    ['location', 0.6, 'text number', 'lat|latitude|lng|lon|longitude|gps(_coord(inate)?s)?'],
    ['sensitive', 0.7, 'text', 'gender(_identity)?|gndr|sex|ethnicity|ethnic_(group|origin)|race|religion'
      ~ '|(religious|political)_(affiliation|belief|view)s?|hiv(_status)?'
      ~ '|(medical|health|existing)_(condition|history)s?|allergies|diagnos[ie]s|dx|icd|sexual_orientation'
      ~ '|disability(_status)?|blood_(type|group)'],
  ] %}
    {% do rows.append([category, confidence, kinds, '(^|_)(' ~ pattern ~ ')$']) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}
